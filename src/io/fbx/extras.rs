//! Cameras, lights and user properties, as glTF holds them.

use std::f64::consts::PI;

use serde_json::{Value, json};
use ufbx::{LightType, PropFlags, PropType};

use super::values::{finite_or_zero, vector};
use crate::model::data::NodeExtras;
use crate::warning::{WarningKind, Warnings};

pub(super) fn of(node: &ufbx::Node, warnings: &mut Warnings) -> Option<Box<NodeExtras>> {
    let users = node.element.props.props.iter().filter(|property| property.flags.has_any(PropFlags::USER_DEFINED));
    let extras = NodeExtras {
        camera: node.camera.as_deref().map(camera),
        light: node.light.as_deref().map(|described| light(described, warnings)),
        user_properties: users.filter_map(|property| Some((property.name.to_string(), value(property)?))).collect(),
    };
    (extras.camera.is_some() || extras.light.is_some() || !extras.user_properties.is_empty()).then(|| extras.into())
}

fn positive_or(value: f64, default: f64) -> f64 {
    if finite_or_zero(value) > 0.0 { value } else { default }
}

fn camera(camera: &ufbx::Camera) -> Value {
    let znear = positive_or(camera.near_plane, 0.01);
    let zfar = if finite_or_zero(camera.far_plane) > znear as f32 { camera.far_plane } else { znear * 1e5 };
    if camera.projection_mode == ufbx::ProjectionMode::Orthographic {
        let [xmag, ymag] =
            [camera.orthographic_size.x, camera.orthographic_size.y].map(|size| positive_or(size / 2.0, 1.0));
        return json!({"type": "orthographic", "orthographic": {"xmag": xmag, "ymag": ymag, "znear": znear, "zfar": zfar}});
    }
    let yfov = positive_or(camera.field_of_view_deg.y, 40.0).min(179.0).to_radians();
    let aspect = positive_or(camera.field_of_view_tan.x / camera.field_of_view_tan.y, 1.0);
    json!({"type": "perspective", "perspective": {"yfov": yfov, "aspectRatio": aspect, "znear": znear, "zfar": zfar}})
}

fn light(light: &ufbx::Light, warnings: &mut Warnings) -> Value {
    let color = vector(light.color).to_array().map(|value| positive_or(value, 0.0));
    // glTF's colours end at 1.
    let excess = color.into_iter().fold(1.0, f64::max);
    let intensity = if light.cast_light { positive_or(light.intensity * excess, 0.0) } else { 0.0 };
    let mut described = json!({"type": "point", "color": color.map(|value| value / excess), "intensity": intensity});
    match light.type_ {
        LightType::Point => {}
        LightType::Directional => described["type"] = "directional".into(),
        LightType::Spot => {
            // FBX gives a cone's whole angle, and glTF that from its axis.
            let outer = (positive_or(light.outer_angle, 45.0).to_radians() / 2.0).min(PI / 2.0);
            let inner = (positive_or(light.inner_angle, 0.0).to_radians() / 2.0).min(outer * 0.999);
            described["type"] = "spot".into();
            described["spot"] = json!({"innerConeAngle": inner, "outerConeAngle": outer});
        }
        LightType::Area | LightType::Volume => {
            warnings.add(WarningKind::Approximated, "an area or volume light is read as a point light");
        }
    }
    described
}

fn value(property: &ufbx::Prop) -> Option<Value> {
    let ufbx::Vec4 { x, y, z, w } = property.value_vec4;
    Some(match property.type_ {
        PropType::Boolean => json!(property.value_int != 0),
        PropType::Integer => json!(property.value_int),
        PropType::Number | PropType::Distance => json!(x),
        PropType::Vector | PropType::Color | PropType::Translation | PropType::Rotation | PropType::Scaling => {
            json!([x, y, z])
        }
        PropType::ColorWithAlpha => json!([x, y, z, w]),
        PropType::String | PropType::DateTime => json!(&*property.value_str),
        PropType::Unknown if property.flags.has_any(PropFlags::VALUE_STR) => json!(&*property.value_str),
        PropType::Unknown if property.flags.has_any(PropFlags::VALUE_REAL) => json!(x),
        PropType::Unknown | PropType::Compound | PropType::Blob | PropType::Reference => return None,
    })
}
