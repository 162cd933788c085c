//! A contest under load, on loopback: every player submits everything at once, and pages are timed
//! while the queue drains and again when the server is idle.
//!
//! `cargo bench -p crosscheck --bench contest -- [--players N] [--submissions N]`

use std::fs;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};
use ureq::Agent;

const GIVE_UP_AFTER: Duration = Duration::from_secs(20 * 60);
/// What one player may send at once.
const BURST: usize = 30;
const READERS: usize = 4;
const PAUSE_BETWEEN_PAGES: Duration = Duration::from_millis(100);
const IDLE_READING: Duration = Duration::from_secs(5);
const PAGES: [&str; 6] = [
    "/",
    "/holes/gcd",
    "/leaderboard",
    "/leaderboard?hole=gcd",
    "/account",
    "/api/leaderboard?hole=gcd",
];

/// Too large to sweep, so each entry runs the default 10,000 cases.
const HOLE: &str = r#"
inputs = [{ name = "a", int = "1..=1000000" }, { name = "b", int = "1..=1000000" }]
output = "int"
"#;
const REFERENCE: &str = "import math\n\ndef solve(a, b):\n    return math.gcd(a, b)\n";

#[derive(Parser)]
struct Sizes {
    #[arg(long, default_value = "100")]
    players: NonZeroUsize,
    #[arg(long, default_value = "1000")]
    submissions: NonZeroUsize,
    /// Cargo passes this to a benchmark, and not when it only tests that one builds
    #[arg(long, hide = true)]
    bench: bool,
}

struct Server {
    child: Child,
    url: String,
}

struct Player {
    agent: Agent,
    token: String,
}

struct Entry {
    language: &'static str,
    source: String,
    is_right: bool,
}

/// No two are the same. One in five is wrong, each in its own way, so new cases keep arriving.
fn entry(number: usize) -> Entry {
    let is_right = number % 5 != 3;
    let (language, right, wrong, comment) = match number % 2 {
        0 => (
            "python",
            "f=lambda a,b:f(b,a%b)if b else a",
            "f=lambda a,b:f(b,a%b)if b else a%",
            "#",
        ),
        _ => (
            "javascript",
            "f=(a,b)=>b?f(b,a%b):a",
            "f=(a,b)=>b?f(b,a%b):a%",
            "//",
        ),
    };
    let source = match is_right {
        true => format!("{right}{comment}{number}{}", " ".repeat(number * 7 % 23)),
        false => format!("{wrong}{}", number + 7),
    };
    Entry {
        language,
        source,
        is_right,
    }
}

fn agent() -> Agent {
    let config = Agent::config_builder().proxy(None).max_redirects(0);
    config
        .timeout_global(Some(Duration::from_secs(60)))
        .build()
        .into()
}

fn json(mut response: ureq::http::Response<ureq::Body>) -> Result<Value> {
    Ok(serde_json::from_reader(response.body_mut().as_reader())?)
}

impl Server {
    fn start(course: &Path) -> Result<Self> {
        fs::create_dir_all(course.join("seeds/gcd"))?;
        fs::create_dir_all(course.join("reference"))?;
        fs::write(course.join("seeds/gcd/hole.toml"), HOLE)?;
        fs::write(course.join("seeds/gcd/examples.txt"), "4, 6 -> 2\n")?;
        fs::write(course.join("reference/gcd.py"), REFERENCE)?;
        fs::write(
            course.join("contest.toml"),
            "languages = ['python', 'javascript']",
        )?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_crosscheck"));
        command.args(["serve", "--port", "0"]).current_dir(course);
        let child = command.stdout(Stdio::piped()).spawn()?;
        let mut server = Self {
            child,
            url: String::new(),
        };
        let stdout = server.child.stdout.take().context("no stdout")?;
        let line = BufReader::new(stdout)
            .lines()
            .next()
            .context("the server did not start")??;
        server.url = line.replace("listening on ", "");
        Ok(server)
    }

    fn join(&self, number: usize) -> Result<Player> {
        let (agent, name) = (agent(), json!({"name": format!("Player {number}")}));
        let joined = json(
            agent
                .post(format!("{}/api/players", self.url))
                .send(name.to_string())?,
        )?;
        let token = joined["token"].as_str().context("no token")?.to_owned();
        Ok(Player { agent, token })
    }

    fn submit(&self, player: &Player, entry: &Entry) -> Result<Value> {
        let url = format!(
            "{}/api/submissions?hole=gcd&language={}",
            self.url, entry.language
        );
        let request = player
            .agent
            .post(url)
            .header("Authorization", format!("Bearer {}", player.token));
        Ok(json(request.send(&entry.source)?)?["id"].take())
    }

    /// Asks once a second, as `submit` does, until the document at `path` is `finished`.
    fn await_json(
        &self,
        player: &Player,
        path: &str,
        finished: fn(&Value) -> bool,
    ) -> Result<Value> {
        let start = Instant::now();
        loop {
            let request = player.agent.get(format!("{}{path}", self.url));
            let document = json(
                request
                    .header("Authorization", format!("Bearer {}", player.token))
                    .call()?,
            )?;
            if finished(&document) {
                return Ok(document);
            }
            ensure!(
                start.elapsed() < GIVE_UP_AFTER,
                "gave up waiting for {path}"
            );
            thread::sleep(Duration::from_secs(1));
        }
    }

    /// Sends these entries, and waits for the verdict that each deserves. Gives the time to each 202.
    fn play(&self, player: &Player, numbers: impl Iterator<Item = usize>) -> Result<Vec<Duration>> {
        let (mut accepted, mut times) = (Vec::new(), Vec::new());
        for entry in numbers.map(entry) {
            let start = Instant::now();
            accepted.push((self.submit(player, &entry)?, entry));
            times.push(start.elapsed());
        }
        for (id, entry) in accepted {
            let path = format!("/api/submissions/{id}");
            let judged = self.await_json(player, &path, |it| it["status"] == "done")?;
            let deserved = if entry.is_right { "sampled" } else { "wrong" };
            ensure!(
                judged["verdict"] == deserved,
                "{} got {judged}",
                entry.source
            );
        }
        Ok(times)
    }

    /// Loads each page in turn as a signed-in player, until told to stop.
    fn read_pages(&self, player: &Player, stop: &AtomicBool) -> Result<Vec<Duration>> {
        let agent = agent();
        let signed_in = agent
            .post(format!("{}/sign-in", self.url))
            .send_form([("token", &player.token)])?;
        let cookie = signed_in.headers()["set-cookie"]
            .to_str()?
            .split(';')
            .next();
        let cookie = cookie.context("no cookie")?;
        let mut times = Vec::new();
        for page in PAGES.iter().cycle() {
            let start = Instant::now();
            let request = agent
                .get(format!("{}{page}", self.url))
                .header("Cookie", cookie);
            request.call()?.body_mut().read_to_vec()?;
            times.push(start.elapsed());
            if stop.load(Ordering::Relaxed) {
                break;
            }
            thread::sleep(PAUSE_BETWEEN_PAGES);
        }
        Ok(times)
    }

    /// The result of `work`, and the times of the pages that were read meanwhile.
    fn while_reading<T>(
        &self,
        players: &[Player],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Vec<Duration>)> {
        let stop = &AtomicBool::new(false);
        thread::scope(|scope| {
            let readers = players.iter().cycle().take(READERS);
            let readers = readers.map(|player| scope.spawn(move || self.read_pages(player, stop)));
            let readers = readers.collect();
            let result = work();
            stop.store(true, Ordering::Relaxed);
            Ok((result?, gather(readers)?))
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

type Timer<'a> = thread::ScopedJoinHandle<'a, Result<Vec<Duration>>>;

/// Every thread's times, shortest first.
fn gather(threads: Vec<Timer>) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    for thread in threads {
        times.extend(thread.join().ok().context("a thread panicked")??);
    }
    times.sort();
    Ok(times)
}

/// In milliseconds.
fn percentile(sorted: &[Duration], percent: usize) -> f64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
}

fn main() -> Result<()> {
    let sizes = Sizes::parse();
    if !sizes.bench {
        return Ok(());
    }
    let (count, total) = (sizes.players.get(), sizes.submissions.get());
    ensure!(
        count <= 500 && total <= count * BURST,
        "at most 500 players, and {BURST} entries each"
    );
    let course = tempfile::tempdir()?;
    let server = &Server::start(course.path())?;
    let players: Vec<_> = (0..count)
        .map(|it| server.join(it))
        .collect::<Result<_>>()?;

    let start = Instant::now();
    let ((accepted, judging, settling), busy) = server.while_reading(&players, || {
        let accepted = thread::scope(|scope| {
            let threads = players.iter().enumerate().map(|(index, player)| {
                let numbers = index * total / count..(index + 1) * total / count;
                scope.spawn(move || server.play(player, numbers))
            });
            gather(threads.collect())
        })?;
        let judging = start.elapsed();
        server.await_json(&players[0], "/api/leaderboard?hole=gcd", |board| {
            let mut entries = board["entries"].as_array().into_iter().flatten();
            entries.all(|entry| entry["rechecking"] == false)
        })?;
        Ok((accepted, judging, start.elapsed()))
    })?;
    let ((), idle) = server.while_reading(&players, || {
        thread::sleep(IDLE_READING);
        Ok(())
    })?;

    println!(
        "{count} players, {total} submissions, {} cores",
        thread::available_parallelism()?
    );
    println!("judged as deserved: {} of {total}", accepted.len());
    let (seconds, settled) = (judging.as_secs_f64(), settling.as_secs_f64());
    println!(
        "judged a minute:    {:.0} (all in {seconds:.1} s, rechecked by {settled:.1} s)",
        total as f64 * 60.0 / seconds
    );
    println!(
        "\n{:<22}{:>8}{:>10}{:>10}{:>10}",
        "milliseconds", "count", "median", "95th", "worst"
    );
    for (name, times) in [
        ("202, all sent at once", &accepted),
        ("pages while judging", &busy),
        ("pages when idle", &idle),
    ] {
        let [median, high, worst] = [50, 95, 100].map(|percent| percentile(times, percent));
        println!(
            "{name:<22}{:>8}{median:>10.1}{high:>10.1}{worst:>10.1}",
            times.len()
        );
    }
    println!(
        "\n95th, judging against idle: {:.1}x",
        percentile(&busy, 95) / percentile(&idle, 95)
    );
    Ok(())
}
