//! Writes the `main.rs` that joins a Rust function to its harness.
//!
//! A golfed closure rarely names its types, so the glue passes it through a generic function whose
//! bound supplies them. The source stays a file of its own, and errors point into it.

use anyhow::{Result, bail, ensure};
use tree_sitter::{Node, Parser, Tree};

use super::harness::{Calling, Harness, RUST_INTEGERS, RUST_VALUES};
use crate::domain::Shape;

const BLOCK_START: &str = "fn _0(){";
const MAX_SIGNATURE: usize = 400;
const PLAIN_WORDS: [&str; 23] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64", "bool", "char", "str", "String", "Vec", "Option", "Box", "mut", "static",
];

/// The files of one way to build a function.
pub struct Glue {
    pub main: String,
    /// The golfer's source, with anything that had to be put around it.
    pub source: Vec<u8>,
}

/// What goes around a function's source in a program of one file.
pub struct Binding {
    pub before: String,
    pub after: String,
    /// The types of its parameters.
    pub inputs: Vec<String>,
}

/// How a source gives its function.
enum Outline {
    Item {
        name: String,
        types: Types,
        /// Its parameters' types as it spells them.
        declared: Vec<String>,
    },
    Expression {
        attempts: Vec<Types>,
        has_statements: bool,
        without_binding: Option<String>,
    },
}

struct Types {
    inputs: Vec<String>,
    result: String,
}

/// A signature is pasted into the glue, so it must be a type and nothing else.
pub fn validate_signature(signature: &str) -> Result<()> {
    parse_signature(signature).map(drop)
}

/// Whether a function takes its inputs as rows of machine integers.
pub fn takes_integers(calling: &Calling) -> bool {
    let integer = |shape: &Shape| matches!(shape, Shape::Int { .. });
    !calling.inputs.is_empty() && calling.inputs.iter().all(integer)
}

fn outline(text: &str, calling: &Calling) -> Result<Outline> {
    let signature = calling.signature.as_deref().map(parse_signature);
    let signature = signature.transpose()?;
    let arity = calling.inputs.len();
    if let Some(Types { inputs, .. }) = &signature {
        ensure!(
            inputs.len() == arity || calling.adapter.is_some(),
            "the signature has {} parameters, and the hole {arity} inputs",
            inputs.len()
        );
    }

    let block = format!("{BLOCK_START}{text}\n}}");
    let tree = parse(&block);
    let body = tree.root_node().child(0);
    let body = body.and_then(|item| item.child_by_field_name("body"));
    let statements = body.map(code_children).unwrap_or_default();
    let defined: Vec<&str> = statements
        .iter()
        .filter(|node| {
            node.kind() == "function_item"
                || node
                    .child_by_field_name("value")
                    .is_some_and(|value| value.kind() == "closure_expression")
                    && node.kind() != "let_declaration"
        })
        .filter_map(|node| node.child_by_field_name("name"))
        .map(|name| &block[name.byte_range()])
        .filter(|name| *name != "main")
        .collect();
    let last = statements.last().copied();
    let binding = last.filter(|node| node.kind() == "let_declaration");
    let closure = binding
        .map_or(last, |node| node.child_by_field_name("value"))
        .and_then(tail_closure);

    if closure.is_none() && (!defined.is_empty() || text.contains("fn main")) {
        let name = choose_name(&defined, calling)?.to_owned();
        let is_chosen = |item: &&Node<'_>| {
            let own = item.child_by_field_name("name");
            own.is_some_and(|own| block[own.byte_range()] == name)
        };
        let item = statements.iter().find(is_chosen).copied();
        return Ok(Outline::Item {
            declared: closure_types(item, &block, calling).swap_remove(0).inputs,
            types: signature.unwrap_or_else(|| inferred(arity, calling)),
            name,
        });
    }
    Ok(Outline::Expression {
        attempts: match signature {
            Some(types) => vec![types],
            None => closure_types(closure, &block, calling),
        },
        has_statements: statements.len() > 1 && !tree.root_node().has_error(),
        // A final `let f=` or `;` only stands in the way of giving the closure its types.
        without_binding: closure
            .filter(|_| text.trim_end().ends_with(';'))
            .zip(last)
            .map(|(closure, last)| {
                let before = &block[BLOCK_START.len()..last.start_byte()];
                format!("{before}{}", &block[closure.byte_range()])
            })
            .filter(|_| binding.is_none_or(|node| node.child_by_field_name("type").is_none())),
    })
}

/// The ways to build `source`, which will be saved as `file`, in the order to try them.
pub fn glue(source: &[u8], file: &str, calling: &Calling) -> Result<Vec<Glue>> {
    let text = String::from_utf8_lossy(source);
    let text = text.trim_start_matches('\u{feff}');
    let (attempts, has_statements, without_binding) = match outline(text, calling)? {
        Outline::Expression {
            attempts,
            has_statements,
            without_binding,
        } => (attempts, has_statements, without_binding),
        Outline::Item { name, types, .. } => {
            let entry = entry(&name, &types, calling);
            let ending = format!("\npub fn crosscheck_main() {{{entry}}}\n");
            return Ok(vec![Glue {
                main: format!(
                    "{}#[path = {file:?}] mod solution;\nfn main() {{ solution::crosscheck_main() }}\n",
                    modules(calling)
                ),
                source: [source, ending.as_bytes()].concat(),
            }]);
        }
    };
    // `include!` takes one expression, and a `use` or a helper before the closure needs a block.
    let source = match (without_binding, has_statements) {
        (Some(text), _) => format!("{{{text}\n}}").into(),
        (_, true) => format!("{{{text}\n}}").into(),
        _ => source.to_vec(),
    };
    let glue = |types: &Types| {
        let entry = entry(&format!("include!({file:?})"), types, calling);
        Glue {
            main: format!("{}fn main() {{\n{entry}\n}}\n", modules(calling)),
            source: source.clone(),
        }
    };
    Ok(attempts.iter().map(glue).collect())
}

/// The ways to open a `main` that has `source`'s function in the variable `name`, all in one file.
pub fn bindings(source: &[u8], name: &str, calling: &Calling) -> Result<Vec<Binding>> {
    let attempts = match outline(&String::from_utf8_lossy(source), calling)? {
        Outline::Expression { attempts, .. } => attempts,
        Outline::Item {
            name: item,
            types,
            declared,
        } => {
            return Ok(vec![Binding {
                before: String::new(),
                after: format!("fn main() {{\nlet {name} = {item};"),
                inputs: if calling.signature.is_some() {
                    types.inputs
                } else {
                    declared
                },
            }]);
        }
    };
    let binding = |types: Types| {
        let code = match types.inputs.is_empty() && calling.adapter.is_some() {
            true => format!("let mut {name} = {{\0}};"),
            false => typed(name, "{\0}", &types, calling),
        };
        // The last one, because a comment in an annotated type may hold another.
        let (before, after) = code.rsplit_once('\0').expect("it was just put there");
        Binding {
            before: format!("fn main() {{\n{before}"),
            after: after.trim_end().to_owned(),
            inputs: types.inputs,
        }
    };
    Ok(attempts.into_iter().map(binding).collect())
}

fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    let language = tree_sitter_rust::LANGUAGE.into();
    parser.set_language(&language).expect("the grammar fits");
    parser.parse(text, None).expect("nothing cancels the parse")
}

fn code_children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    children.filter(|child| !child.is_extra()).collect()
}

fn tail_closure(mut node: Node<'_>) -> Option<Node<'_>> {
    loop {
        match node.kind() {
            "closure_expression" => return Some(node),
            "block" | "expression_statement" | "parenthesized_expression" => {
                node = code_children(node).pop()?;
            }
            _ => return None,
        }
    }
}

fn choose_name<'a>(defined: &[&'a str], calling: &Calling) -> Result<&'a str> {
    let names = calling.names();
    let named = |name: &&str| defined.iter().find(|defined| *defined == name);
    match (names.iter().find_map(named), defined, &calling.name) {
        (Some(name), ..) | (None, [name], None) => Ok(name),
        (.., Some(name)) => bail!("it defines no function `{name}`"),
        (_, [], _) => bail!("it is a whole program: set `call` to \"stdin\" or \"args\""),
        _ => bail!(
            "it defines {}: name one `f` or `solve`, or set `function` in its sidecar",
            defined.join(", ")
        ),
    }
}

fn parse_signature(signature: &str) -> Result<Types> {
    let refusal = || {
        anyhow::anyhow!(
            "the signature {signature:?} is not a plain function type such as \"fn(i32, i32) -> i32\""
        )
    };
    let word = |c: char| c.is_ascii_alphanumeric();
    let plain =
        |word: &str| PLAIN_WORDS.contains(&word) || word.bytes().all(|b| b.is_ascii_digit());
    let Some(rest) = signature.trim().strip_prefix("fn") else {
        return Err(refusal());
    };
    if signature.len() > MAX_SIGNATURE
        || !rest.chars().all(|c| word(c) || " ()[]<>&,;-'".contains(c))
        || !rest.split(|c| !word(c)).all(plain)
    {
        return Err(refusal());
    }
    let item = format!("type T={signature};");
    let tree = parse(&item);
    let root = tree.root_node();
    let function = root.child(0).and_then(|n| n.child_by_field_name("type"));
    let parameters = function
        .filter(|node| node.kind() == "function_type")
        .filter(|_| !root.has_error() && root.child_count() == 1)
        .and_then(|node| node.child_by_field_name("parameters"))
        .ok_or_else(refusal)?;
    let text = |node: Node<'_>| item[node.byte_range()].to_owned();
    let result = function.and_then(|node| node.child_by_field_name("return_type"));
    Ok(Types {
        inputs: code_children(parameters).into_iter().map(text).collect(),
        result: result.map_or("()".to_owned(), text),
    })
}

/// Types that the compiler works out from the function itself.
fn inferred(arity: usize, calling: &Calling) -> Types {
    let arity = if calling.adapter.is_some() { 0 } else { arity };
    Types {
        inputs: vec!["_".to_owned(); arity],
        result: "_".to_owned(),
    }
}

fn closure_types(closure: Option<Node<'_>>, text: &str, calling: &Calling) -> Vec<Types> {
    let mut parameters = Vec::new();
    let mut annotates_result = false;
    let mut next = closure;
    while let Some(closure) = next {
        let list = closure.child_by_field_name("parameters");
        // A parameter may be `_`, which is no named node.
        let mut cursor = closure.walk();
        let all = list
            .iter()
            .flat_map(|list| list.children(&mut cursor).collect::<Vec<_>>());
        parameters.extend(
            all.filter(|node| !node.is_extra() && !matches!(node.kind(), "|" | "," | "(" | ")")),
        );
        annotates_result = closure.child_by_field_name("return_type").is_some();
        let body = closure.child_by_field_name("body");
        next = body.filter(|_| calling.curried).and_then(tail_closure);
    }
    let input = |(index, shape): (usize, &Shape)| {
        let parameter = parameters.get(index).filter(|p| p.kind() == "parameter");
        match parameter.and_then(|node| node.child_by_field_name("type")) {
            Some(annotation) => text[annotation.byte_range()].replace('_', &item_type(shape)),
            None => default_type(shape),
        }
    };
    let inputs: Vec<String> = calling.inputs.iter().enumerate().map(input).collect();
    let with_result = |result: &str| Types {
        inputs: inputs.clone(),
        result: result.to_owned(),
    };
    let default = calling.rust_result.as_deref().filter(|_| !annotates_result);
    let mut attempts: Vec<Types> = default.into_iter().chain(["_"]).map(with_result).collect();
    if calling.rust_result.is_none() && !annotates_result && !calling.prints {
        // With no `output`, the usual results of `sum` and `collect`. Inference goes last again,
        // since the last attempt's error is the one shown.
        attempts.extend(["i64", "String", "Vec<_>", "f64", "_"].map(with_result));
    }
    if calling.adapter.is_some() {
        // The adapter may call it with other inputs than the hole's.
        attempts.push(inferred(0, calling));
    }
    attempts
}

pub fn default_type(shape: &Shape) -> String {
    match shape {
        Shape::Int { .. } | Shape::Unknown => "i64".to_owned(),
        Shape::Float => "f64".to_owned(),
        Shape::Bool => "bool".to_owned(),
        Shape::Text => "&str".to_owned(),
        Shape::List(item) => format!("Vec<{}>", default_type(item)),
        Shape::Tuple(items) => {
            let items: String = items.iter().map(|item| default_type(item) + ",").collect();
            format!("({items})")
        }
    }
}

/// What `_` stands for in an annotation such as `&[_]`.
fn item_type(shape: &Shape) -> String {
    match shape {
        Shape::List(item) => item_type(item),
        other => default_type(other),
    }
}

fn modules(calling: &Calling) -> String {
    let server = if takes_integers(calling) {
        RUST_INTEGERS
    } else {
        RUST_VALUES
    };
    format!(
        "#[path = {:?}] mod crosscheck_function;\n#[path = {:?}] mod crosscheck_server;\n",
        Harness::Rust.script().name,
        server.name
    )
}

/// The statements that give `function` its types and serve it.
fn entry(function: &str, types: &Types, calling: &Calling) -> String {
    let arity = calling.inputs.len();
    let mut code = if types.inputs.is_empty() && calling.adapter.is_some() {
        format!("let mut crosscheck_f = {function};")
    } else {
        typed("crosscheck_f", function, types, calling)
    };
    let arguments = (0..arity).map(|index| match takes_integers(calling) {
        true => format!("crosscheck_input{index}"),
        false => "crosscheck_case.read()".to_owned(),
    });
    let arguments: Vec<String> = arguments.collect();
    let mut call = if let Some(adapter) = &calling.adapter {
        let inputs = calling.inputs.iter().map(default_type);
        let types = Types {
            inputs: ["_".to_owned()].into_iter().chain(inputs).collect(),
            result: "_".to_owned(),
        };
        // The first parameter's type is known only from the function, so that is passed as well.
        let parameters: String = (0..arity).map(|index| format!("A{index},")).collect();
        code += &format!(
            "fn crosscheck_adapt<G, {parameters} R, F: FnMut(G, {parameters}) -> R>(_: &G, f: F) -> F {{ f }}
            let mut crosscheck_adapter = crosscheck_adapt::<{}, _, _>(&crosscheck_f, {adapter}\n);",
            types.inputs.join(", ")
        );
        format!("crosscheck_adapter(crosscheck_f, {})", arguments.join(", "))
    } else if calling.curried && arity > 0 {
        format!("crosscheck_f({})", arguments.join(")("))
    } else {
        format!("crosscheck_f({})", arguments.join(", "))
    };
    call = if calling.prints {
        format!("{{ let _ = {call}; crate::crosscheck_function::flush_stdout() }}")
    } else {
        format!("crate::crosscheck_function::Returned({call}).plain()")
    };
    let server = if takes_integers(calling) {
        let fit = |index| {
            format!(
                "let crosscheck_input{index} = crate::crosscheck_server::fit(crosscheck_case[{index}], crosscheck_test);"
            )
        };
        let inputs: String = (0..arity).map(fit).collect();
        format!(
            "#[inline(always)] |crosscheck_case: [i64; {arity}], crosscheck_test: bool| {{
            {inputs} (!crosscheck_test).then(#[inline(always)] || {call}) }}"
        )
    } else {
        format!("|crosscheck_case: &mut crate::crosscheck_server::Reader| {call}")
    };
    code + &format!(
        "\nuse crate::crosscheck_function::Collect as _;\ncrate::crosscheck_server::serve({server})"
    )
}

/// Binds `name` to `function`, passed through a bound that gives it `types`.
fn typed(name: &str, function: &str, types: &Types, calling: &Calling) -> String {
    let parameters: Vec<String> = (0..types.inputs.len()).map(|i| format!("A{i}")).collect();
    let stages: Vec<String> = match calling.curried && !parameters.is_empty() {
        true => parameters.clone(),
        false => vec![parameters.join(", ")],
    };
    let mut generics = [parameters, vec!["R".to_owned()]].concat();
    let mut given = [types.inputs.clone(), vec![types.result.clone()]].concat();
    for (index, stage) in stages.iter().enumerate() {
        let last = index + 1 == stages.len();
        let result = if last {
            "R".to_owned()
        } else {
            format!("F{}", index + 1)
        };
        let kind = match index {
            // An adapter could not call an `FnMut` without declaring it `mut`.
            0 if calling.adapter.is_some() => "Fn",
            0 => "FnMut",
            _ => "FnOnce",
        };
        generics.push(format!("F{index}: {kind}({stage}) -> {result}"));
        given.push("_".to_owned());
    }
    format!(
        "fn crosscheck_typed<{}>(f: F0) -> F0 {{ f }}\nlet mut {name} = crosscheck_typed::<{}>({function});\n",
        generics.join(", "),
        given.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_function_types_are_signatures() {
        for signature in [
            "fn(i32, i32) -> i32",
            "fn(&str)->Vec<&'static str>",
            "fn(&mut [u8], [i64; 3], (f64, bool))",
        ] {
            validate_signature(signature).unwrap();
        }
    }

    #[test]
    fn a_signature_cannot_carry_code() {
        for signature in [
            "i32",
            "fn(i32) -> i32; fn g() {}",
            "fn(i32) -> i32 = |x| x; //",
            "fn([u8; {1 + 1}])",
            "fn(m!())",
            "fn(i32) -> i32;",
            "fn(i32",
            "fn(Helper) -> i32",
        ] {
            assert!(validate_signature(signature).is_err(), "{signature}");
        }
    }

    #[test]
    fn a_nul_in_a_type_does_not_move_the_source() {
        let calling = Calling {
            inputs: vec![Shape::Text],
            ..Calling::default()
        };
        let binding = bindings(b"|x:&/*\0*/str|1", "f", &calling)
            .unwrap()
            .remove(0);
        assert_eq!(binding.after, "});");
    }

    #[test]
    fn damaged_sources_and_signatures_are_kept_whole_or_refused() {
        let samples = [
            "fn(i32, &[u8; 3]) -> Vec<&'static str>",
            "use a::*;|x:&[_]|move|y:u8|->i32{x}",
            "fn f(a:i32,b:u8)->i32{a}fn main(){}",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut source = rng.choice(samples).unwrap().as_bytes().to_vec();
            for _ in 0..rng.u8(..3) {
                let at = rng.usize(..source.len());
                source[at] = *rng.choice(b"(){}[]<>|:;,_'\"/!= \0\xff").unwrap();
            }
            let text = String::from_utf8_lossy(&source);
            if validate_signature(&text).is_ok() {
                assert!(!text.contains(['{', '"', '/', '!', '=']), "{text}");
            }
            let calling = Calling {
                curried: rng.bool(),
                inputs: vec![Shape::Int { wide: false }; rng.usize(..3)],
                ..Calling::default()
            };
            for glue in glue(&source, "a.rs", &calling).unwrap_or_default() {
                assert!(String::from_utf8_lossy(&glue.source).contains(&*text));
            }
            for binding in bindings(&source, "f", &calling).unwrap_or_default() {
                assert_eq!(binding.inputs.len(), calling.inputs.len(), "{text}");
            }
        }
    }
}
