//! Executing a query: aliases, fragments, variables and `@include`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use apollo_compiler::ast::{self, Definition, Document, Selection};
use serde_json::{Map, Value, json};

use super::World;
use super::fields::{self, Refusal};

/// What an old Enterprise Server does not know.
const NEWER_NAMES: [&str; 3] = ["isInMergeQueue", "RemovedFromMergeQueueEvent", "rules"];

pub fn answer(world: &World, request: &Value) -> Value {
    let text = request["query"].as_str().unwrap();
    if let Some(error) = refuse(world, text) {
        return json!({ "errors": [error] });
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
    match execution.errors.is_empty() {
        true => json!({ "data": data }),
        false => json!({ "data": data, "errors": execution.errors }),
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
            let (directives, on_type, inner) = match selection {
                Selection::Field(field) => {
                    if self.is_included(&field.directives) {
                        let key = field.response_name().as_str();
                        let arguments = self.arguments(&field.arguments);
                        let value = fields::resolve(self.world, object, &field.name, &arguments);
                        let value = self.below(key.into(), &value, &field.selection_set);
                        into.insert(key.into(), value);
                    }
                    continue;
                }
                Selection::InlineFragment(fragment) => {
                    let on_type = fragment.type_condition.as_ref();
                    (&fragment.directives, on_type, &fragment.selection_set)
                }
                Selection::FragmentSpread(spread) => {
                    let definitions = self.document.definitions.iter();
                    let mut fragments = definitions.filter_map(Definition::as_fragment_definition);
                    let fragment = fragments.find(|it| it.name == spread.fragment_name).unwrap();
                    (&spread.directives, Some(&fragment.type_condition), &fragment.selection_set)
                }
            };
            if self.is_included(directives) && on_type.is_none_or(|name| is_a(object, name)) {
                self.select(object, inner, into);
            }
        }
    }

    fn is_included(&self, directives: &ast::DirectiveList) -> bool {
        directives.get("include").is_none_or(|it| self.arguments(&it.arguments)["if"] == true)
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
        "Node" | "PullRequestTimelineItems" | "RequestedReviewer" => true,
        _ => object["__typename"] == type_name,
    }
}
