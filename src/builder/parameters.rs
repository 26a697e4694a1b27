//! The shape that every builder's parameters have.

/// Declares a growable struct of public fields with their defaults, `new`, and a setter named after each field.
/// With `field: Option<T> | T`, the setter takes a `T`.
macro_rules! parameters {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty $(| $given:ty)? = $default:expr,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            /// The default parameters.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                $(#[$doc])*
                #[must_use]
                pub fn $field(mut self, $field: $crate::builder::parameters::given!($type $(, $given)?)) -> Self {
                    self.$field = $field.into();
                    self
                }
            )+
        }
    };
}

macro_rules! given {
    ($type:ty) => {
        $type
    };
    ($type:ty, $given:ty) => {
        $given
    };
}

pub(crate) use {given, parameters};
