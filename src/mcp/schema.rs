//! Deriving a tool's schemas from its types, in the few keywords that every host enforces.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

const KEYWORDS: [&str; 8] =
    ["type", "oneOf", "properties", "required", "additionalProperties", "items", "enum", "const"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Input,
    Output,
}

pub(super) fn input<T: JsonSchema>() -> Value {
    let mut schema = derive::<T>(SchemaSettings::default().for_deserialize(), Side::Input);
    // The arguments' own comment is for readers of the code.
    schema.as_object_mut().map(|schema| schema.remove("description"));
    schema
}

pub(super) fn output<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::default().for_serialize(), Side::Output)
}

fn derive<T: JsonSchema>(settings: SchemaSettings, side: Side) -> Value {
    let generator = settings.with(|settings| settings.inline_subschemas = true).into_generator();
    simplify(generator.into_root_schema_for::<T>().to_value(), side)
}

fn simplify(schema: Value, side: Side) -> Value {
    let Value::Object(schema) = schema else { return schema };
    let is_kept = |keyword: &str| {
        KEYWORDS.contains(&keyword) || (side == Side::Input && keyword == "description")
    };
    let part = |(keyword, value): (String, Value)| {
        let value = match (keyword.as_str(), value) {
            ("properties", Value::Object(all)) => {
                all.into_iter().map(|(name, property)| (name, simplify(property, side))).collect()
            }
            ("items", items) => simplify(items, side),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            (_, value) => value,
        };
        (keyword, value)
    };
    let mut schema: Map<_, _> =
        schema.into_iter().filter(|(keyword, _)| is_kept(keyword)).map(part).collect();

    // An optional value has the types `[T, "null"]`, and some hosts take only one type.
    let Some(own_type) = schema.get("type").and_then(|types| types.get(0)).cloned() else {
        return schema.into();
    };
    schema.insert("type".into(), own_type);
    match side {
        Side::Input => schema.into(),
        Side::Output => json!({ "oneOf": [schema, { "type": "null" }] }),
    }
}
