//! Executing a query: aliases, fragments and variables.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use apollo_compiler::ast::{self, Definition, Document, Selection};
use serde_json::{Map, Value, json};

use super::World;
use super::fields::{self, Refusal};

/// What an old Enterprise Server does not know.
const NEWER_NAMES: [&str; 4] = ["isInMergeQueue", "RemovedFromMergeQueueEvent", "rules", "stack"];

/// Returns the reply, and what it cost in points.
pub fn answer(world: &World, request: &Value) -> (Value, u64) {
    let text = request["query"].as_str().unwrap();
    if let Some(error) = refuse(world, text) {
        return (json!({ "errors": [error] }), 0);
    }
    let document = parse(text);
    let operation = document.definitions.iter().find_map(|it| it.as_operation_definition());
    let mut execution = Execution {
        world,
        document: &document,
        variables: &request["variables"],
        path: Vec::new(),
        errors: Vec::new(),
    };
    let root = json!({ "__typename": "Query" });
    let data = execution.complete(&root, &operation.unwrap().selection_set);
    let points = ((execution.lists(&operation.unwrap().selection_set) + 50) / 100).max(1);
    match execution.errors.is_empty() {
        true => (json!({ "data": data }), points),
        false => (json!({ "data": data, "errors": execution.errors }), points),
    }
}

/// Returns why the server or the token cannot take the query at all.
fn refuse(world: &World, text: &str) -> Option<Value> {
    if world.hides_teams && text.contains("combinedSlug") {
        let message = "The 'combinedSlug' field requires one of the scopes: ['read:org']";
        return Some(json!({ "type": "INSUFFICIENT_SCOPES", "message": message }));
    }
    let name = NEWER_NAMES.iter().find(|name| world.is_old && text.contains(*name))?;
    let message = format!("Field '{name}' doesn't exist");
    Some(json!({ "extensions": { "code": "undefinedField" }, "message": message }))
}

/// Parsing takes longer than answering, and the property tests repeat a few queries very often.
fn parse(text: &str) -> Arc<Document> {
    static PARSED: Mutex<BTreeMap<String, Arc<Document>>> = Mutex::new(BTreeMap::new());
    let mut parsed = PARSED.lock().unwrap();
    let parse = || Arc::new(Document::parse(text, "query").unwrap());
    Arc::clone(parsed.entry(text.into()).or_insert_with(parse))
}

struct Execution<'a> {
    world: &'a World,
    document: &'a Document,
    variables: &'a Value,
    path: Vec<Value>,
    errors: Vec<Value>,
}

impl<'a> Execution<'a> {
    /// Returns the part of `value` that the selections ask for.
    fn complete(&mut self, value: &Value, selections: &'a [Selection]) -> Value {
        match value {
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items.map(|(index, item)| self.below(index.into(), item, selections)).collect()
            }
            Value::Object(_) => match Refusal::of(value) {
                Some(refusal) => {
                    self.errors.push(refusal.error(&self.path));
                    Value::Null
                }
                None => {
                    let mut selected = Map::new();
                    self.select(value, selections, &mut selected);
                    selected.into()
                }
            },
            scalar => scalar.clone(),
        }
    }

    fn below(&mut self, step: Value, value: &Value, selections: &'a [Selection]) -> Value {
        self.path.push(step);
        let completed = self.complete(value, selections);
        self.path.pop();
        completed
    }

    fn select(
        &mut self,
        object: &Value,
        selections: &'a [Selection],
        into: &mut Map<String, Value>,
    ) {
        for selection in selections {
            match selection {
                Selection::Field(field) => {
                    let key = field.response_name().as_str();
                    let arguments = self.arguments(&field.arguments);
                    let value = fields::resolve(self.world, object, &field.name, &arguments);
                    let value = self.below(key.into(), &value, &field.selection_set);
                    into.insert(key.into(), value);
                }
                fragment => {
                    let (on_type, inner) = self.inside(fragment);
                    if on_type.is_none_or(|name| is_a(object, name)) {
                        self.select(object, inner, into);
                    }
                }
            }
        }
    }

    /// Returns the type that a selection applies to, and what it selects.
    fn inside(&self, selection: &'a Selection) -> (Option<&'a str>, &'a [Selection]) {
        match selection {
            Selection::Field(field) => (None, &field.selection_set),
            Selection::InlineFragment(fragment) => {
                (fragment.type_condition.as_deref(), &fragment.selection_set)
            }
            Selection::FragmentSpread(spread) => {
                let mut fragments =
                    self.document.definitions.iter().filter_map(Definition::as_fragment_definition);
                let fragment = fragments.find(|it| it.name == spread.fragment_name).unwrap();
                (Some(&fragment.type_condition), &fragment.selection_set)
            }
        }
    }

    /// Counts the lists that the selections could load, whatever they hold. A hundred are a point.
    fn lists(&self, selections: &'a [Selection]) -> u64 {
        let lists_of = |selection: &'a Selection| {
            let inner = self.inside(selection).1;
            let Selection::Field(field) = selection else { return self.lists(inner) };
            let arguments = self.arguments(&field.arguments);
            let size = arguments["first"].as_u64().or(arguments["last"].as_u64());
            let is_counted =
                inner.iter().filter_map(Selection::as_field).any(|it| it.name.contains("Count"));
            match (size, arguments["ids"].as_array()) {
                (Some(size), _) => 1 + size * self.lists(inner),
                (None, Some(ids)) => ids.len() as u64 * self.lists(inner),
                (None, None) => u64::from(is_counted) + self.lists(inner),
            }
        };
        selections.iter().map(lists_of).sum()
    }

    fn arguments(&self, arguments: &[apollo_compiler::Node<ast::Argument>]) -> Value {
        arguments.iter().map(|it| (it.name.as_str(), self.evaluate(&it.value))).collect()
    }

    fn evaluate(&self, value: &ast::Value) -> Value {
        match value {
            ast::Value::Variable(name) => self.variables[name.as_str()].clone(),
            ast::Value::Enum(name) => name.as_str().into(),
            ast::Value::List(items) => items.iter().map(|item| self.evaluate(item)).collect(),
            ast::Value::Object(fields) => {
                fields.iter().map(|(name, value)| (name.as_str(), self.evaluate(value))).collect()
            }
            literal => serde_json::from_str(&literal.to_string()).unwrap(),
        }
    }
}

fn is_a(object: &Value, type_name: &str) -> bool {
    match type_name {
        "Actor" => object.get("login").is_some(),
        "GitObject"
        | "Node"
        | "PullRequestTimelineItems"
        | "RequestedReviewer"
        | "StatusCheckRollupContext" => true,
        _ => object["__typename"] == type_name,
    }
}
