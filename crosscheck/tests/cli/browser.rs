//! A whole contest in headless Chromium, driven through WebDriver.

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use crate::serve_support::{RARE, Server, TRAP, course, eventually, send};
use crate::support::{Scratch, needs};

struct Browser {
    driver: Child,
    /// The address of the WebDriver session.
    session: String,
    site: String,
}

impl Browser {
    fn open(scratch: &Scratch, site: &str) -> Self {
        let mut command = scratch.program("chromedriver");
        command
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut browser = Self {
            driver: command.process_group(0).spawn().unwrap(),
            session: String::new(),
            site: site.to_owned(),
        };
        let mut log = BufReader::new(browser.driver.stdout.take().unwrap());
        let port = (&mut log).lines().find_map(|line| {
            let line = line.ok()?;
            let (_, port) = line.split_once("started successfully on port ")?;
            Some(port.trim_end_matches('.').to_owned())
        });
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));

        let profile = format!("--user-data-dir={}", scratch.path("profile").display());
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--window-size=1200,1400",
            &profile,
        ];
        if geteuid().is_root() {
            args.push("--no-sandbox");
        }
        browser.session = format!("http://127.0.0.1:{}/session", port.unwrap());
        let wishes = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "WARNING"}});
        let session = browser.call("", json!({"capabilities": {"alwaysMatch": wishes}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn call(&self, path: &str, body: Value) -> Value {
        let url = format!("{}{path}", self.session);
        send("POST", &url, &[], body.to_string().as_bytes())
            .is(200)
            .json()["value"]
            .take()
    }

    fn visit(&self, path: &str) {
        self.call("/url", json!({"url": format!("{}{path}", self.site)}));
    }

    /// Null where there is no such element.
    fn property(&self, selector: &str, name: &str) -> Value {
        let script = "return document.querySelector(arguments[0])?.[arguments[1]]";
        let body = json!({"script": script, "args": [selector, name]}).to_string();
        let url = format!("{}/execute/sync", self.session);
        // A script fails while the page is changing.
        let reply = send("POST", &url, &[], body.as_bytes());
        if reply.status == 200 {
            reply.json()["value"].take()
        } else {
            Value::Null
        }
    }

    /// Waits until an element holds this text, and gives all of its text.
    #[track_caller]
    fn sees(&self, selector: &str, text: &str) -> String {
        eventually(&format!("{text:?} in {selector}"), || {
            let all = self.property(selector, "textContent").as_str()?.to_owned();
            all.contains(text).then_some(all)
        })
    }

    #[track_caller]
    fn act(&self, selector: &str, action: &str, body: Value) {
        self.sees(selector, "");
        let found = self.call(
            "/element",
            json!({"using": "css selector", "value": selector}),
        );
        let id = found.as_object().unwrap().values().next().unwrap();
        self.call(&format!("/element/{}/{action}", id.as_str().unwrap()), body);
    }

    #[track_caller]
    fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    #[track_caller]
    fn fill(&self, selector: &str, text: &str) {
        self.act(selector, "clear", json!({}));
        self.act(selector, "value", json!({"text": text}));
    }

    /// Gives the token.
    fn join(&self, name: &str) -> String {
        self.visit("/join");
        self.fill("#join [name=name]", name);
        self.fill("#join [name=join_code]", "fore");
        self.click("#join button");
        self.sees("#token", "")
    }

    fn sign_in(&self, page: &str, token: &str) {
        self.visit(page);
        self.fill("#sign-in [name=token]", token);
        self.click("#sign-in button");
    }

    fn sign_out(&self) {
        self.visit("/account");
        self.click("[action='/sign-out'] button");
        self.sees("nav", "Join");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}

#[test]
fn two_players_play_a_contest_through_to_the_reveal() {
    if !needs("chromedriver") {
        return;
    }
    let course = course("join_code = 'fore'\nfinal_check = '200ms'");
    let server = Server::start(&course);
    let home = Scratch::with(&[("trap.py", TRAP)]);
    let browser = Browser::open(&home, &server.url);

    // Ada types a wrong answer, and then a right one with line ends and a wide character.
    let ada = browser.join("<i>Ada</i>");
    browser.visit("/");
    browser.click(".tile");
    browser.sees(".statement", "Return twice n.");
    browser.fill("[name=code]", "lambda n:n*2%44");
    browser.fill("[name=input]", "17");
    browser.click("#try");
    browser.sees("#reply", "34");
    browser.click("#submit");
    browser.sees("#verdict", "wrong");
    browser.sees("#verdict .source", "22");

    let typed = "\ndef f(n):\n return n*2#é</b> ";
    browser.fill("[name=code]", typed);
    browser.sees("#count", "30 bytes · 29 chars");
    browser.click("#submit");
    assert!(browser.sees("#verdict", "sampled").contains("30 bytes"));
    browser.visit("/holes/double");
    assert_eq!(browser.property("[name=code]", "value"), typed);
    browser.sign_out();

    // Bo uploads a shorter one that is wrong on a single input, and cannot see Ada's.
    browser.join("Bo");
    browser.visit("/holes/double");
    browser.act(
        "[name=file]",
        "value",
        json!({"text": home.path("trap.py")}),
    );
    browser.sees("#count", "27 bytes in the file");
    browser.click("#submit");
    browser.sees("#board tbody tr", "Bo");
    assert_eq!(
        browser.call("/se/log", json!({"type": "browser"})),
        json!([])
    );
    browser.visit("/submissions/2");
    browser.sees("h1", "Not Found");
    browser.sign_out();

    // Ada finds that input.
    browser.sign_in("/join", &ada);
    browser.sees("nav", "<i>Ada</i>");
    browser.visit("/holes/double");
    browser.fill("[name=input]", "-1");
    browser.click("#challenge");
    browser.sees("#reply", "outside");
    browser.fill("[name=input]", &RARE.to_string());
    browser.click("#challenge");
    browser.sees("#challenges", "accepted");
    browser.sees("#board tbody tr", "<i>Ada</i>");
    browser.sign_out();

    // The host ends it, and anyone may read the winner's code.
    browser.sign_in("/host", &server.admin_token);
    browser.fill("#deadline [name=end]", "now");
    browser.click("#deadline button");
    server.await_final_result();
    browser.click(".closing button");
    browser.sees(".tile", "leads");
    browser.visit("/leaderboard?hole=double");
    browser.sees("#clock", "final");
    assert!(!browser.sees(".ranking", "<i>Ada</i>").contains("Bo"));
    browser.sees(".chart", "Python");
    browser.click(".ranking a");
    assert_eq!(browser.sees("#source", ""), typed);
}
