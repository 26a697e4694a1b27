//! An `f32` with a dimension, and its arithmetic.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use typenum::{Diff, Integer, P2, PartialDiv, PartialQuot, Sum};

/// One `f32` in metres, kilograms, seconds and radians. The parameters are the exponents of those four.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct Quantity<L, M, T, A>(f32, PhantomData<(L, M, T, A)>);

/// A unit of the quantity `Q`: a factor to the canonical unit, and a symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit<Q> {
    // An f64, so that a conversion rounds once.
    factor: f64,
    symbol: &'static str,
    quantity: PhantomData<Q>,
}

impl<Q> Unit<Q> {
    /// A unit that is `factor` canonical units.
    pub const fn new(factor: f64, symbol: &'static str) -> Self {
        Self { factor, symbol, quantity: PhantomData }
    }

    /// How many canonical units this one is.
    pub const fn factor(&self) -> f64 {
        self.factor
    }

    /// The symbol, such as `cm`.
    pub const fn symbol(&self) -> &'static str {
        self.symbol
    }
}

type Root<L, M, T, A> = Quantity<PartialQuot<L, P2>, PartialQuot<M, P2>, PartialQuot<T, P2>, PartialQuot<A, P2>>;

impl<L, M, T, A> Quantity<L, M, T, A> {
    /// None of it.
    pub const ZERO: Self = Self::from_value(0.0);

    /// `value` of `unit`.
    pub const fn new(value: f32, unit: Unit<Self>) -> Self {
        Self::from_value((value as f64 * unit.factor) as f32)
    }

    /// `value` in canonical units.
    pub const fn from_value(value: f32) -> Self {
        Self(value, PhantomData)
    }

    /// The value in canonical units.
    pub const fn value(self) -> f32 {
        self.0
    }

    /// The value in `unit`.
    pub const fn to(self, unit: Unit<Self>) -> f32 {
        (self.0 as f64 / unit.factor) as f32
    }

    /// `factor` times as much.
    pub const fn scaled(self, factor: f32) -> Self {
        Self::from_value(self.0 * factor)
    }

    /// The magnitude.
    pub const fn abs(self) -> Self {
        Self::from_value(self.0.abs())
    }

    /// The square root. It compiles only when every exponent is even.
    pub fn sqrt(self) -> Root<L, M, T, A>
    where
        L: PartialDiv<P2>,
        M: PartialDiv<P2>,
        T: PartialDiv<P2>,
        A: PartialDiv<P2>,
    {
        Quantity::from_value(self.0.sqrt())
    }
}

macro_rules! same_dimension {
    ($Operator:ident $method:ident $Assign:ident $assign:ident) => {
        impl<L, M, T, A> $Operator for Quantity<L, M, T, A> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self::from_value(self.0.$method(other.0))
            }
        }

        impl<L, M, T, A> $Assign for Quantity<L, M, T, A> {
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    };
}
same_dimension!(Add add AddAssign add_assign);
same_dimension!(Sub sub SubAssign sub_assign);

macro_rules! combined_dimension {
    ($Operator:ident $method:ident, exponents: $Combine:ident $Exponent:ident) => {
        impl<L: $Combine<L2>, M: $Combine<M2>, T: $Combine<T2>, A: $Combine<A2>, L2, M2, T2, A2>
            $Operator<Quantity<L2, M2, T2, A2>> for Quantity<L, M, T, A>
        {
            type Output = Quantity<$Exponent<L, L2>, $Exponent<M, M2>, $Exponent<T, T2>, $Exponent<A, A2>>;
            fn $method(self, other: Quantity<L2, M2, T2, A2>) -> Self::Output {
                Quantity::from_value(self.0.$method(other.0))
            }
        }

        impl<L, M, T, A> $Operator<f32> for Quantity<L, M, T, A> {
            type Output = Self;
            fn $method(self, number: f32) -> Self {
                Self::from_value(self.0.$method(number))
            }
        }
    };
}
combined_dimension!(Mul mul, exponents: Add Sum);
combined_dimension!(Div div, exponents: Sub Diff);

impl<L, M, T, A> Neg for Quantity<L, M, T, A> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::from_value(-self.0)
    }
}

impl<L: Integer, M: Integer, T: Integer, A: Integer> fmt::Display for Quantity<L, M, T, A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)?;
        for (symbol, exponent) in [("m", L::I32), ("kg", M::I32), ("rad", A::I32), ("s", T::I32)] {
            match exponent {
                0 => {}
                1 => write!(formatter, " {symbol}")?,
                _ => write!(formatter, " {symbol}^{exponent}")?,
            }
        }
        Ok(())
    }
}

impl<L: Integer, M: Integer, T: Integer, A: Integer> fmt::Debug for Quantity<L, M, T, A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
