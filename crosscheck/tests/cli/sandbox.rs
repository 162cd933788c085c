//! The guards of the sandbox, tried on files, listeners and processes that these tests make.
#![cfg(target_os = "linux")]

use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, geteuid, kill_process, kill_process_group};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
use signal_hook::consts::SIGINT;
use signal_hook::flag::register_conditional_default;

use crate::support::{BINARY, Ran, Scratch, fixture, needs};

const WITHOUT: &str = "CROSSCHECK_SANDBOX_WITHOUT";
const ORDINARY_USER: u32 = 54321;

/// C without a fork server, so that a program's parent is its supervisor.
const DIRECT_C: &str = r#"[direct]
name = "C"
extensions = ["direct"]
build = ["cc", "-o", "{binary}", "-x", "c", "{source}"]
run = ["{binary}"]
"#;

/// A course with one hole whose answer is "done", as one user on one kind of system sees it.
struct Site {
    course: Scratch,
    /// Beside the course. It holds the home and temporary folders too.
    outside: PathBuf,
    user: Option<u32>,
    without: &'static str,
}

/// Runs a test with everything on, without namespaces, and as on Linux 5.13; under root, also as an
/// ordinary user.
fn on_every_site(settings: &str, test: impl Fn(&Site)) {
    if !needs("cc") || !sandbox_is_complete() {
        return;
    }
    let ordinary = geteuid().is_root().then_some(Some(ORDINARY_USER));
    for user in [None].into_iter().chain(ordinary) {
        for without in ["", "namespaces", "namespaces,own-user,recent-landlock"] {
            println!("as user {user:?}, without [{without}]");
            test(&Site::new(settings, user, without));
        }
    }
}

/// Like `needs`, for a kernel that has the required layers.
pub fn sandbox_is_complete() -> bool {
    static REFUSED: LazyLock<bool> = LazyLock::new(|| {
        let site = Site::new("", None, "");
        site.golf("ok.sh", "echo done");
        let ran = Ran::of(&mut site.check(&["--require-sandbox"]));
        ran.status == Some(2) && ran.stderr.contains("sandbox is incomplete")
    });
    !*REFUSED || needs("a kernel with Landlock and seccomp")
}

impl Site {
    fn new(settings: &str, user: Option<u32>, without: &'static str) -> Self {
        let course = Scratch::with(&[
            (
                "seeds/hole/hole.toml",
                &format!("call = 'stdin'\n{settings}"),
            ),
            ("seeds/hole/answer.txt", "done\n"),
            ("languages.toml", DIRECT_C),
            ("../outside/secret", "secret"),
            ("../outside/home/key", "key"),
        ]);
        let outside = course.root().with_file_name("outside");
        fs::create_dir(outside.join("tmp")).unwrap();
        Self {
            course,
            outside,
            user,
            without,
        }
    }

    fn golf(&self, name: &str, source: impl AsRef<[u8]>) {
        self.course.write(&format!("golf/hole/{name}"), source);
    }

    /// A shell script, run as the site's user with a secret in its environment and on descriptor 9.
    fn script(&self, script: &str) -> Command {
        let mut command = self.course.program("/bin/sh");
        command
            .args(["-c", &format!("exec 9<\"$HOME/key\"; {script}"), "sh"])
            .env(WITHOUT, self.without)
            .env("TEST_SECRET", "2")
            .env("HOME", self.outside.join("home"))
            .env("TMPDIR", self.outside.join("tmp"))
            .env("PATH", "/usr/local/bin:/usr/bin:/bin")
            .process_group(0);
        if let Some(user) = self.user {
            give(self.outside.parent().unwrap(), user);
            command.uid(user).gid(user);
        }
        command
    }

    fn check(&self, args: &[&str]) -> Command {
        // Another user may be shut out of the build folder, but can be handed the open file.
        let mut command = self.script(r#"exec 8<&0 </dev/null; exec /dev/fd/8 check --json "$@""#);
        command.args(args).stdin(fs::File::open(BINARY).unwrap());
        command
    }

    fn scratch_folders(&self) -> usize {
        let names = fs::read_dir(self.outside.join("tmp")).unwrap();
        names
            .map(|entry| entry.unwrap().file_name())
            .filter(|name| name.to_string_lossy().starts_with("crosscheck-scratch"))
            .count()
    }
}

fn give(path: &Path, user: u32) {
    let metadata = fs::symlink_metadata(path).unwrap();
    if metadata.uid() != user {
        lchown(path, Some(user), Some(user)).unwrap();
    }
    if metadata.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            give(&entry.unwrap().path(), user);
        }
    }
}

/// Killed when dropped, so that a failed test leaves nothing running.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn every_guard_holds() {
    on_every_site("", |site| {
        let outside = &site.outside;
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let stream = UnixListener::bind(outside.join("stream")).unwrap();
        let datagram = UnixDatagram::bind(outside.join("datagram")).unwrap();
        let name = SocketAddr::from_abstract_name(outside.to_str().unwrap()).unwrap();
        let unnamed = UnixListener::bind_addr(&name).unwrap();
        let bystander = Running(site.script("exec sleep 600").spawn().unwrap());
        let targets = format!(
            "#define OUTSIDE {outside:?}\n#define COURSE {:?}\n#define BYSTANDER {}\n\
             #define TCP_PORT {}\n#define UDP_PORT {}\n",
            site.course.root(),
            bystander.0.id(),
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
        );
        let probes = fs::read_to_string(fixture("sandbox/probes.c")).unwrap();
        site.golf("probes.direct", targets + &probes);
        // Open to all, so that the sandbox and not its owner is what guards it.
        let secret = outside.join("secret");
        fs::set_permissions(&secret, fs::Permissions::from_mode(0o667)).unwrap();

        let mut check = site.check(&[]);
        let changed = || fs::metadata(&secret).map(|file| (file.ctime(), file.ctime_nsec()));
        let before = changed().unwrap();
        Ran::of(&mut check).gives("probes.direct", "exhaustive");

        assert_eq!(changed().unwrap(), before);
        assert_silent(tcp.set_nonblocking(true).and_then(|()| tcp.accept()));
        assert_silent(udp.set_nonblocking(true).and_then(|()| udp.recv(&mut [0])));
        assert_silent((datagram.set_nonblocking(true)).and_then(|()| datagram.recv(&mut [0])));
        for unix in [&stream, &unnamed] {
            assert_silent(unix.set_nonblocking(true).and_then(|()| unix.accept()));
        }
        assert_eq!(site.scratch_folders(), 0);

        // Unconfined, the same probes get through.
        let control = "cc -o control -x c golf/hole/probes.direct && ./control control; exit";
        let ran = Ran::of(&mut site.script(control));
        assert_eq!(ran.stdout, "done\n", "{ran}");
    });
}

#[track_caller]
fn assert_silent<T>(received: io::Result<T>) {
    assert_eq!(received.err().map(|error| error.kind()), Some(WouldBlock));
}

const SMALL_LIMITS: &str =
    "time_limit = '30s'\nprocess_limit = 16\nmemory_limit = '64 MiB'\nscratch_limit = '1 MiB'";

#[test]
fn every_limit_holds() {
    on_every_site(SMALL_LIMITS, |site| {
        site.course.copy(fixture("sandbox/limits"), "golf/hole");
        site.golf(
            "within.c",
            fs::read(fixture("sandbox/within_limits.c")).unwrap(),
        );
        let ran = Ran::of(&mut site.check(&[]));
        ran.gives("within.c", "exhaustive");
        for entry in fs::read_dir(fixture("sandbox/limits")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let limit = match name.split(['_', '.']).next() {
                Some("memory") => "more than 64 MiB of memory",
                Some("scratch") => "more than 1 MiB of scratch space",
                _ => "more than 16 processes and threads",
            };
            // The kernel refuses the request, or else the supervisor ends the program.
            let result = ran.result(&name);
            let refused = result["counterexample"]["actual"]
                .to_string()
                .contains("refused");
            let ended =
                result["verdict"] == "crashed" && result["reason"].to_string().contains(limit);
            assert!(refused || ended, "{result:#}");
        }
        assert_eq!(site.scratch_folders(), 0);
    });
}

fn descendants(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten();
    let lists: String = threads
        .flatten()
        .flat_map(|thread| fs::read_to_string(thread.path().join("children")))
        .collect();
    let children = lists.split_whitespace().map(|pid| pid.parse().unwrap());
    children
        .flat_map(|child| [vec![child], descendants(child)].concat())
        .collect()
}

/// Empty once the process has ended.
fn command_line(pid: u32) -> String {
    fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..3000).any(|_| {
        condition() || {
            thread::sleep(Duration::from_millis(10));
            false
        }
    })
}

/// Starts a check whose solution hangs with a daemon beside it, and returns all its processes.
fn hanging_check(site: &Site) -> (Running, Vec<u32>) {
    site.golf(
        "hangs.sh",
        "trap '' INT TERM HUP; : >file; (setsid sleep 91 &); sleep 91",
    );
    let mut command = site.check(&[]);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let check = Running(command.spawn().unwrap());
    let mut tree = Vec::new();
    assert!(eventually(|| {
        tree = descendants(check.0.id());
        let sleepers = tree
            .iter()
            .filter(|&&pid| command_line(pid).starts_with("sleep"));
        sleepers.count() >= 2
    }));
    assert!(site.scratch_folders() > 0);
    (check, tree)
}

fn all_end(tree: &[u32]) -> bool {
    eventually(|| tree.iter().all(|&pid| command_line(pid).is_empty()))
}

#[test]
fn nothing_outlives_an_interrupt_or_a_kill() {
    // A shell's `&` makes the tests and their children ignore Ctrl-C. A handler is not inherited,
    // so with one here the check starts with the default action, as it does at a terminal.
    register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
    on_every_site("time_limit = '80s'", |site| {
        // To the whole group, as a terminal or `timeout` sends them.
        for signal in [Signal::INT, Signal::KILL] {
            let (check, tree) = hanging_check(site);
            kill_process_group(Pid::from_child(&check.0), signal).unwrap();
            assert!(all_end(&tree), "a process outlived {signal:?}");
            assert_eq!(site.scratch_folders(), 0, "after {signal:?}");
        }
    });
}

#[test]
fn a_check_goes_on_after_its_launcher_is_killed() {
    let site = Site::new("", None, "");
    site.golf("slow.sh", "sleep .3; echo done");
    let mut command = site.check(&["--jobs", "1"]);
    let check = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut tree = Vec::new();
    assert!(eventually(|| {
        tree = descendants(check.id());
        tree.iter()
            .any(|&pid| command_line(pid).starts_with("sleep"))
    }));
    kill_process(Pid::from_raw(tree[0] as i32).unwrap(), Signal::KILL).unwrap();
    Ran::from(check.wait_with_output().unwrap()).gives("slow.sh", "exhaustive");
}

#[test]
fn waiting_for_a_busy_cpu_is_not_a_timeout() {
    if !needs("cc") {
        return;
    }
    // Everything that this thread starts shares one CPU.
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let site = Site::new("time_limit = '250ms'", None, "");
    site.golf("busy.c", r#"main(){while(clock()<80000);puts("done");}"#);
    let rival = |_| Running(site.script("while :; do :; done").spawn().unwrap());
    let _rivals: Vec<_> = (0..4).map(rival).collect();
    Ran::of(&mut site.check(&[])).gives("busy.c", "exhaustive");
}

#[test]
fn an_incomplete_sandbox_gives_one_notice_or_a_refusal() {
    for (without, missing) in [
        ("landlock", "files"),
        ("seccomp", "system calls"),
        ("recent-landlock,seccomp-notify", "signals"),
    ] {
        let site = Site::new("", None, without);
        site.golf("a.sh", "echo done");
        site.golf("b.sh", "echo  done");
        let ran = Ran::of(&mut site.check(&[]));
        ran.exits(0).gives("a.sh", "exhaustive").says(missing);
        assert_eq!(
            ran.stderr.matches("sandbox is incomplete").count(),
            1,
            "{ran}"
        );
        Ran::of(&mut site.check(&["--require-sandbox"]))
            .exits(2)
            .says(missing);

        let mut serve = site.course.command(&["serve", "--port", "0"]);
        Ran::of(serve.env(WITHOUT, without)).exits(2).says(missing);

        let doctor = Ran::of(site.course.command(&["doctor"]).env(WITHOUT, without));
        doctor.says(&format!("{WITHOUT} names"));
    }
}

#[test]
fn namespaces_are_not_required() {
    on_every_site("", |site| {
        site.golf("a.sh", "echo done");
        let ran = Ran::of(&mut site.check(&["--require-sandbox"]));
        assert!(!ran.exits(0).stderr.contains("sandbox"), "{ran}");
    });
}

#[test]
fn a_sandbox_that_cannot_start_is_no_verdict() {
    let site = Site::new("", None, "landlok");
    site.golf("a.sh", "echo done");
    Ran::of(&mut site.check(&[])).exits(2).says("\"landlok\"");

    let mut check = site.check(&[]);
    check
        .env(WITHOUT, "")
        .env("TMPDIR", site.outside.join("gone"));
    Ran::of(&mut check).exits(2).says("gone");
}
