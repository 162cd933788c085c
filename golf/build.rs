//! Finds the Rust function golfs and writes the constants that `src/lib.rs` includes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use toml::{Table, Value};

/// A hole from integers to a number.
struct Hole {
    settings: Table,
    inputs: Vec<String>,
    output: &'static str,
}

fn main() -> Result<()> {
    let golf = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let seeds = golf.with_file_name("seeds");
    println!("cargo::rerun-if-changed={}", golf.display());
    println!("cargo::rerun-if-changed={}", seeds.display());

    let mut code = String::new();
    for folder in sorted_entries(&seeds)? {
        let name = file_name(&folder)?;
        if let Some(hole) = Hole::from_settings(read_settings(&folder.join("hole.toml"))?) {
            code += &hole.constant(name, &golf.join(name))?;
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("golfs.rs"), code)?;
    Ok(())
}

impl Hole {
    fn from_settings(settings: Table) -> Option<Self> {
        let output = match text(&settings, "output")? {
            "int" => "i64",
            "float" => "f64",
            _ => return None,
        };
        let inputs = settings.get("inputs")?.as_array()?.iter();
        let inputs = inputs
            .filter(|input| input.get("hidden") != Some(&Value::Boolean(true)))
            .map(|input| Some(input.get("int").and(input.get("name"))?.as_str()?.into()))
            .collect::<Option<_>>()?;
        Some(Self {
            settings,
            inputs,
            output,
        })
    }

    fn constant(&self, name: &str, folder: &Path) -> Result<String> {
        let mut golfs = String::new();
        for file in sorted_entries(folder)? {
            if file.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let sidecar = read_settings(&file.with_extension("rs.toml"))?;
            if self.is_plain_function(&sidecar) {
                let golf = self.golf(&file, &sidecar);
                golfs += &golf.with_context(|| file.display().to_string())?;
            }
        }
        let constant = name
            .to_ascii_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let prefix = if constant.starts_with(char::is_numeric) {
            "_"
        } else {
            ""
        };
        let (arity, output) = (self.inputs.len(), self.output);
        Ok(format!(
            "/// The golfs of `{name}`, by file name.
            #[allow(warnings, clippy::all)]
            pub const {prefix}{constant}: &[Golf<{arity}, {output}>] = &[{golfs}];\n"
        ))
    }

    fn is_plain_function(&self, sidecar: &Table) -> bool {
        let call = text(sidecar, "call").or(text(&self.settings, "call"));
        let is_set = |key| sidecar.get(key).is_some_and(|v| v.as_bool() != Some(false));
        call.is_none_or(|call| call == "function")
            && !["wrapper", "prints", "curried"].into_iter().any(is_set)
    }

    fn golf(&self, file: &Path, sidecar: &Table) -> Result<String> {
        let (arity, output) = (self.inputs.len(), self.output);
        let default_signature = format!("fn({}) -> {output}", "i64,".repeat(arity));
        let signature = text(sidecar, "signature");
        let function = if fs::read(file)?.starts_with(b"fn") {
            // `include!` reads items only inside a module.
            let function = text(sidecar, "function").unwrap_or("f");
            let arguments = arguments(arity);
            format!(
                "mod items {{
                    include!({file:?});
                    pub fn call(input: [i64; {arity}]) -> {output} {{
                        {function}({arguments}).try_into().unwrap()
                    }}
                }}
                items::call"
            )
        } else {
            format!(
                "|input| {{
                    let golf: {} = include!({file:?});
                    golf({}).try_into().unwrap()
                }}",
                signature.unwrap_or(&default_signature),
                arguments(arity),
            )
        };
        Ok(format!(
            "Golf {{
                name: {:?},
                source: include_bytes!({file:?}),
                region: [{}],
                is_slow: {},
                call: {{ {function} }},
            }},",
            file_name(file)?,
            self.bounds(text(sidecar, "region"))?,
            sidecar.contains_key("cases"),
        ))
    }

    /// A region's constant bounds, such as `-9..=9`, are Rust as they stand.
    fn bounds(&self, region: Option<&str>) -> Result<String> {
        let region = region
            .map(|name| {
                let region = self.settings.get("regions").and_then(|all| all.get(name));
                region.with_context(|| format!("the hole has no region `{name}`"))
            })
            .transpose()?;
        let bounds = self.inputs.iter().map(|input| {
            let bounds = region.and_then(|region| region.get(input)?.as_str());
            bounds.unwrap_or("i64::MIN..=i64::MAX")
        });
        Ok(bounds.collect::<Vec<_>>().join(", "))
    }
}

fn arguments(arity: usize) -> String {
    let argument = |index| format!("input[{index}].try_into().unwrap(),");
    (0..arity).map(argument).collect()
}

fn text<'a>(settings: &'a Table, key: &str) -> Option<&'a str> {
    settings.get(key)?.as_str()
}

/// A missing file has no settings.
fn read_settings(file: &Path) -> Result<Table> {
    if !file.is_file() {
        return Ok(Table::new());
    }
    let read = || anyhow::Ok(fs::read_to_string(file)?.parse()?);
    read().with_context(|| file.display().to_string())
}

/// A missing folder is empty, and dotfiles belong to editors.
fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if !file_name(&path)?.starts_with('.') {
                entries.push(path);
            }
        }
    }
    entries.sort();
    Ok(entries)
}

fn file_name(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.with_context(|| format!("{} is not named in UTF-8", path.display()))
}
