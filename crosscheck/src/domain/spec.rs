//! Inputs and regions as `hole.toml` spells them.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::value::Value;

/// One entry of `inputs`, or the item of a list or tuple.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(expecting = "a table such as { name = \"n\", int = \"1..=10\" }")]
pub struct InputSpec {
    pub(super) name: Option<String>,
    pub(super) int: Option<RangeSpec>,
    pub(super) float: Option<RangeSpec>,
    pub(super) text: Option<String>,
    pub(super) one_of: Option<Vec<Value>>,
    pub(super) list: Option<Box<InputSpec>>,
    pub(super) tuple: Option<Vec<InputSpec>>,
    pub(super) len: Option<RangeSpec>,
    pub(super) sorted: bool,
    pub(super) distinct: bool,
    pub(super) ragged: bool,
    pub(super) hidden: bool,
}

/// A range in a string, or a bare number.
#[derive(Clone, Debug, PartialEq)]
pub struct RangeSpec(pub String);

/// One region: what it keeps of each input that it names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct RegionSpec(pub(super) BTreeMap<String, Restriction>);

#[derive(Clone, Debug, PartialEq)]
pub enum Restriction {
    /// Read by the input's kind: a range, a regular expression, a length or a subset.
    Short(Value),
    Table(Box<InputSpec>),
}

/// A fault in `inputs`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecError {
    /// Which entry is at fault, from 0.
    pub index: usize,
    pub message: String,
}

impl fmt::Display for SpecError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for SpecError {}

impl RangeSpec {
    pub fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) => Some(Self(text.clone())),
            number if number.is_number() => Some(Self(number.to_string())),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for RangeSpec {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(input)?)
            .ok_or_else(|| serde::de::Error::custom("expected a range such as \"1..=10\""))
    }
}

// By hand, because an untagged enum would swallow the message about an unknown key.
impl<'de> Deserialize<'de> for Restriction {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(RestrictionVisitor)
    }
}

struct RestrictionVisitor;

impl<'de> Visitor<'de> for RestrictionVisitor {
    type Value = Restriction;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a range, a regular expression, a list of choices or a table")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Restriction, E> {
        Ok(Restriction::Short(Value::Bool(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Restriction, E> {
        Ok(Restriction::Short(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Restriction, E> {
        Ok(Restriction::Short(Value::Float(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Restriction, E> {
        Ok(Restriction::Short(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<Restriction, A::Error> {
        Value::deserialize(SeqAccessDeserializer::new(access)).map(Restriction::Short)
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Restriction, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(access)).map(Restriction::Table)
    }
}
