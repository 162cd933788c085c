//! Lays source out beside its harness, compiles it where its language does, and says how to start it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::child::{Child, PIPED_SOURCE, Waited, Wiring};
use super::stage::{self, Files};
use super::{Toolchain, Workshop, diagnostics};
use crate::language::harness::{self, Calling, Script};
use crate::language::{Harness, rust};
use crate::sandbox::{Ended, Limits, Spec};

const BINARY: &str = "solution.bin";

/// Something to build and run.
pub struct Code {
    pub toolchain: Arc<Toolchain>,
    pub source: Vec<u8>,
    /// What to call the source in messages.
    pub shown_as: String,
    /// None for a whole program.
    pub calling: Option<Calling>,
    /// The code may not read its own source.
    pub is_quine: bool,
    pub companions: Option<Companions>,
    pub limits: Limits,
}

/// Files that code may read. It runs among copies of them, laid out as they are on disk.
pub struct Companions {
    pub source: PathBuf,
    pub working_folder: PathBuf,
    pub files: Vec<PathBuf>,
}

pub struct Built {
    pub(super) workshop: Arc<Workshop>,
    pub(super) code: Code,
    stage: PathBuf,
    layout: Layout,
}

/// Paths within a stage.
#[derive(Clone, Default)]
struct Layout {
    source: PathBuf,
    working_folder: Option<PathBuf>,
    import_folders: Vec<PathBuf>,
}

impl Workshop {
    /// The inner error is the source's fault: what the compiler said of it.
    pub fn build(self: &Arc<Self>, code: Code) -> Result<Result<Built, String>> {
        let language = &code.toolchain.language;
        let (layout, mut files) = lay_out(&code)?;
        let add = |files: &mut Files, script: Script| {
            files.insert(script.name.into(), script.text.into())
        };
        let harness = language.harness.filter(|_| code.calling.is_some());
        harness.map(|harness| add(&mut files, harness.script()));
        if language.run.iter().any(|word| word == "{v8_shell}") {
            add(&mut files, harness::V8_SHELL);
        }
        if code.calling.is_none() && language.harness == Some(Harness::Python) {
            add(&mut files, harness::PYTHON_FORK_SERVER);
        }

        // Each attempt is the files to add and the one to compile.
        let mut attempts = Vec::new();
        if let (Some(Harness::Rust), Some(calling)) = (harness, &code.calling) {
            add(&mut files, harness::RUST_INTEGERS);
            add(&mut files, harness::RUST_VALUES);
            match rust::glue(&code.source, &layout.source.to_string_lossy(), calling) {
                Ok(ways) => attempts.extend(ways.into_iter().map(|glue| {
                    let main = PathBuf::from("main.rs");
                    (
                        vec![
                            (main.clone(), glue.main.into()),
                            (layout.source.clone(), glue.source),
                        ],
                        main,
                    )
                })),
                Err(error) => return Ok(Err(error.to_string())),
            }
        } else if code.pipes_source() {
            attempts.push((Vec::new(), PathBuf::from(PIPED_SOURCE)));
        } else {
            attempts.push((
                vec![(layout.source.clone(), code.source.clone())],
                layout.source.clone(),
            ));
        }

        let recipe = crate::store::digest([code.toolchain.stamp.as_bytes(), &code.source]);
        let mut complaint = String::new();
        for (more, entry) in attempts {
            files.extend(more);
            let compile = |stage: &Path| self.compile(&code, stage, &entry);
            match stage::get_or_make(&self.cache, &files, &recipe, compile)? {
                Ok(stage) => {
                    let workshop = self.clone();
                    return Ok(Ok(Built {
                        workshop,
                        code,
                        stage,
                        layout,
                    }));
                }
                // Other types will not make an endless build end.
                Err(said) if said.starts_with("the build ") => return Ok(Err(said)),
                Err(said) => complaint = said,
            }
        }
        Ok(Err(complaint.replace(
            &*layout.source.to_string_lossy(),
            &code.shown_as,
        )))
    }

    fn compile(&self, code: &Code, stage: &Path, entry: &Path) -> Result<Result<(), String>> {
        let command = &code.toolchain.language.build;
        if command.is_empty() {
            return Ok(Ok(()));
        }
        let fillings = [
            ("{source}", entry),
            ("{binary}", Path::new(BINARY)),
            ("{folder}", Path::new(".")),
        ];
        let mut spec = self.spec(&code.toolchain, command, &fillings);
        spec.keep = Some(stage.to_owned());
        let piped = Some(&code.source[..]).filter(|_| code.pipes_source());
        run_tool(spec, code, piped)
    }

    /// Built once, by the C compiler that Rust needs anyway. Without one, programs start afresh.
    fn native_fork_server(&self) -> Option<&Path> {
        let build = || -> Option<PathBuf> {
            let compiler =
                super::toolchain::search_path("cc").filter(|_| cfg!(target_os = "linux"))?;
            let Script { name, text } = harness::NATIVE_FORK_SERVER;
            let files = Files::from([(name.into(), text.into())]);
            let compile = |stage: &Path| {
                let spec = Spec {
                    program: compiler.clone(),
                    args: ["-O1", "-shared", "-fPIC", "-o", BINARY, name, "-ldl"]
                        .map(Into::into)
                        .into(),
                    hidden: self.hidden.clone(),
                    keep: Some(stage.to_owned()),
                    ..Spec::default()
                };
                let limits = (spec.limits.build_time, spec.limits.output);
                let mut child = Child::spawn(spec, Wiring::default())?;
                child.wait(usize::MAX, limits, &|| false)?;
                let built = child.ended && child.process.wait() == Ended::Exited(0);
                Ok(built.then_some(()).ok_or_else(String::new))
            };
            let stage = stage::get_or_make(
                &self.cache,
                &files,
                &crate::cache::stamp(&compiler),
                compile,
            );
            Some(stage.ok()?.ok()?.join(BINARY))
        };
        self.native_fork_server.get_or_init(build).as_deref()
    }
}

/// Runs a compiler or a syntax check to its end. The inner error is what it said if it failed.
fn run_tool(mut spec: Spec, code: &Code, source: Option<&[u8]>) -> Result<Result<(), String>> {
    // A hole's limits are meant for solutions, and may be too tight for a compiler.
    spec.limits = code.limits.clone().at_least_default();
    let limits = (code.limits.build_time, spec.limits.output);
    let mut child = Child::spawn(
        spec,
        Wiring {
            source,
            ..Wiring::default()
        },
    )?;
    if let Waited::Timeout = child.wait(usize::MAX, limits, &|| false)? {
        let limit = humantime::format_duration(code.limits.build_time);
        return Ok(Err(format!("the build ran past its limit of {limit}")));
    }
    if !child.ended {
        child.process.kill();
    }
    let said = [child.stderr.bytes.clone(), child.stdout.take()].concat();
    let said = String::from_utf8_lossy(&said);
    Ok(match child.process.wait() {
        Ended::Exited(0) => Ok(()),
        Ended::OverLimit(what) => Err(format!("the build used {what}")),
        _ if said.contains("No space left on device") => {
            anyhow::bail!("cannot build: the disk is full")
        }
        _ if said.trim().is_empty() => Err(format!("the build failed: {}", child.cause_of_death())),
        _ => Err(diagnostics::build_failure(&said, code.calling.is_some())),
    })
}

fn lay_out(code: &Code) -> Result<(Layout, Files)> {
    let mut files = Files::new();
    let Some(Companions {
        source,
        working_folder,
        files: wanted,
    }) = &code.companions
    else {
        let language = &code.toolchain.language;
        // Node takes a .js file for a module when any folder above it says so.
        let extension = match language.harness {
            Some(Harness::JavaScript) => "cjs",
            _ => &language.extensions[0],
        };
        let source = format!("solution.{extension}").into();
        return Ok((
            Layout {
                source,
                ..Layout::default()
            },
            files,
        ));
    };
    let holds_all = |folder: &&Path| {
        wanted
            .iter()
            .chain([source])
            .all(|path| path.starts_with(folder))
    };
    let root = working_folder
        .ancestors()
        .find(holds_all)
        .unwrap_or(Path::new("/"));
    let staged = |path: &Path| Path::new("course").join(path.strip_prefix(root).unwrap_or(path));
    let mut import_folders = Vec::new();
    for path in wanted {
        stage::gather(path, &staged(path), &mut files)
            .with_context(|| format!("cannot read {}", path.display()))?;
        import_folders.extend(path.parent().map(staged));
        import_folders.extend(path.is_dir().then(|| staged(path)));
    }
    files.insert(staged(working_folder).join(".keep"), Vec::new());
    let layout = Layout {
        source: staged(source),
        working_folder: Some(staged(working_folder)),
        import_folders,
    };
    Ok((layout, files))
}

impl Code {
    /// A function is loaded by a harness that needs its file, and may quote itself in any case.
    fn pipes_source(&self) -> bool {
        self.is_quine && self.calling.is_none()
    }
}

impl Built {
    pub fn is_function(&self) -> bool {
        self.code.calling.is_some()
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.code.toolchain
    }

    /// What the interpreter reads from [`PIPED_SOURCE`], if anything.
    pub(super) fn piped_source(&self) -> Option<&[u8]> {
        let is_interpreted = self.toolchain().language.build.is_empty();
        Some(&self.code.source[..]).filter(|_| self.code.pipes_source() && is_interpreted)
    }

    fn source(&self) -> PathBuf {
        match self.code.pipes_source() {
            true => PIPED_SOURCE.into(),
            false => self.stage.join(&self.layout.source),
        }
    }

    fn spec(&self, command: &[String], source: &Path) -> Spec {
        let (binary, shell) = (
            self.stage.join(BINARY),
            self.stage.join(harness::V8_SHELL.name),
        );
        let fillings = [
            ("{source}", source),
            ("{binary}", &binary),
            ("{folder}", &self.stage),
            ("{v8_shell}", &shell),
        ];
        let mut spec = self.workshop.spec(self.toolchain(), command, &fillings);
        spec.readable.push(self.stage.clone());
        spec.limits = self.code.limits.clone();
        if let Some(folder) = &self.layout.working_folder {
            let imports = self
                .layout
                .import_folders
                .iter()
                .map(|folder| self.stage.join(folder));
            let imports = std::env::join_paths(imports).unwrap_or_default();
            for variable in ["PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB"] {
                spec.env.push((variable.into(), imports.clone()));
            }
            let program = std::mem::replace(&mut spec.program, "/bin/sh".into());
            let enter = [
                "-c".into(),
                r#"cd "$0" && exec "$@""#.into(),
                self.stage.join(folder).into(),
                program.into(),
            ];
            spec.args.splice(..0, enter);
        }
        spec
    }

    pub(super) fn program_spec(&self) -> Spec {
        self.spec(&self.toolchain().language.run, &self.source())
    }

    pub(super) fn function_spec(&self) -> Spec {
        let language = &self.toolchain().language;
        let (Some(harness), Some(calling)) = (language.harness, &self.code.calling) else {
            unreachable!("only a function has a worker");
        };
        if harness == Harness::Rust {
            return self.program_spec();
        }
        let mut command = language.run.clone();
        command.retain(|word| word != "{v8_shell}");
        if harness == Harness::Python {
            // The harness sets up installed packages only when one is imported.
            let script = command.iter().position(|word| word == "{source}");
            command.insert(script.unwrap_or(1), "-S".to_owned());
        }
        let mut spec = self.spec(&command, &self.stage.join(harness.script().name));
        spec.args.push(self.source().into());
        spec.args.extend(calling.arguments().map(Into::into));
        spec
    }

    pub(super) fn fork_server_spec(&self) -> Option<Spec> {
        let language = &self.toolchain().language;
        if !language.fork_server
            || self.piped_source().is_some()
            || self.layout.working_folder.is_some()
        {
            return None;
        }
        let mut spec;
        if language.harness == Some(Harness::Python) {
            spec = self.spec(
                &language.run,
                &self.stage.join(harness::PYTHON_FORK_SERVER.name),
            );
            spec.args.push(self.source().into());
        } else {
            let library = self.workshop.native_fork_server()?;
            spec = self.program_spec();
            // The loader splits its list at spaces and colons, so the library is named by a search.
            spec.env
                .push(("LD_LIBRARY_PATH".into(), library.parent()?.into()));
            spec.env.push(("LD_PRELOAD".into(), BINARY.into()));
            spec.env.push(("LD_BIND_NOW".into(), "1".into()));
            spec.readable.push(library.to_owned());
        }
        spec.reaps_orphans = true;
        // The server itself is not one of the program's processes.
        spec.limits.processes = spec.limits.processes.saturating_add(1);
        Some(spec)
    }

    /// What the interpreter says against a program that it cannot parse.
    pub fn syntax_error(&self) -> Result<Option<String>> {
        let command = &self.toolchain().language.syntax;
        if command.is_empty() || self.is_function() || self.code.pipes_source() {
            return Ok(None);
        }
        let said = run_tool(self.spec(command, &self.source()), &self.code, None)?;
        Ok(said.err().map(|said| self.in_own_terms(&said)))
    }

    /// A message with the stage's paths replaced by the name that the golfer knows.
    pub(super) fn in_own_terms(&self, message: &str) -> String {
        let message = message.replace(&format!("{}/", self.stage.display()), "");
        message.replace(&*self.layout.source.to_string_lossy(), &self.code.shown_as)
    }
}
