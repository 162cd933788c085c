//! Scratch courses, and the real binary run inside them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_crosscheck");

/// The root of this repository, which is itself a course.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A file or folder under `tests/fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    repository().join("crosscheck/tests/fixtures").join(name)
}

/// Whether a program is on the PATH. Use as `if !needs("ruby") { return; }`.
pub fn needs(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    if env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
        return true;
    }
    assert!(env::var_os("CI").is_none(), "CI must install {program}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // The test harness hides `eprintln!` from a passing test, but not this.
    let _ = writeln!(io::stderr(), "skipped {test}: {program} is not installed");
    false
}

/// An empty folder to build a course in, with a user cache of its own beside it.
pub struct Scratch {
    root: PathBuf,
    holder: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        Self::named("course")
    }

    pub fn named(folder: &str) -> Self {
        let holder = tempfile::tempdir().unwrap();
        let root = holder.path().canonicalize().unwrap().join(folder);
        fs::create_dir_all(&root).unwrap();
        Self { root, holder }
    }

    /// A folder that holds these files, given as path and contents.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        for (path, contents) in files {
            scratch.write(path, contents);
        }
        scratch
    }

    /// One hole of this repository with its reference, but without its golfs and regressions.
    pub fn from_hole(hole: &str) -> Self {
        let scratch = Self::new();
        for path in [format!("seeds/{hole}"), format!("reference/src/{hole}.rs")] {
            scratch.copy(repository().join(&path), &path);
        }
        let _ = fs::remove_file(scratch.path(&format!("seeds/{hole}/regressions.txt")));
        scratch
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect(path)
    }

    /// Copies a file or a whole folder, caches excepted, to `to` in the course.
    pub fn copy(&self, from: impl AsRef<Path>, to: &str) -> &Self {
        let from = from.as_ref();
        if !from.is_dir() {
            let contents = fs::read(from).unwrap_or_else(|e| panic!("{}: {e}", from.display()));
            return self.write(to, contents);
        }
        for entry in fs::read_dir(from).unwrap() {
            let name = entry.unwrap().file_name();
            if name != ".crosscheck" {
                let target = Path::new(to).join(&name);
                self.copy(from.join(&name), target.to_str().unwrap());
            }
        }
        self
    }

    /// Any program, set to run in the course with the private cache and no colour.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("XDG_CACHE_HOME", self.holder.path().join("user-cache"))
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::null());
        command
    }

    /// The binary with these arguments, for a test that spawns it or changes its environment.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs `check --json` with these further arguments.
    pub fn check(&self, args: &[&str]) -> Ran {
        self.run(&[&["check", "--json"], args].concat())
    }
}

/// A finished command. A failed assertion prints all of it.
pub struct Ran {
    /// None after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Asserts that stdout or stderr holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "expected {text:?} in:\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }

    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        let results = self.json()["results"].as_array().cloned();
        results.unwrap_or_else(|| panic!("no results in:\n{self}"))
    }

    /// The result for the solution with this file name, or whose path ends in these components.
    #[track_caller]
    pub fn result(&self, file: &str) -> Value {
        let named = |result: &Value| Path::new(result["path"].as_str().unwrap()).ends_with(file);
        let result = self.results().into_iter().find(named);
        result.unwrap_or_else(|| panic!("no result for {file} in:\n{self}"))
    }

    /// Asserts one solution's verdict.
    #[track_caller]
    pub fn gives(&self, file: &str, verdict: &str) -> &Self {
        assert_eq!(self.result(file)["verdict"], verdict, "{file} in:\n{self}");
        self
    }

    /// The codes of one solution's notices.
    #[track_caller]
    pub fn notices(&self, file: &str) -> Vec<String> {
        let code = |notice: &Value| notice["code"].as_str().unwrap().to_owned();
        let result = self.result(file);
        let notices = result["notices"].as_array().unwrap();
        notices.iter().map(code).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "status: {:?}", self.status)?;
        write!(out, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr)
    }
}
