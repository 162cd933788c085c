//! A judge: a thread that takes jobs from the queue and runs them through `check`.
//!
//! An `Err` from `check` is the hole's fault or the machine's. The job then stays pending and is
//! tried again later, so it is never lost and never counts against its player.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{slice, thread};

use anyhow::{Context, Result, anyhow, bail};

use super::clock;
use super::contest::Contest;
use super::findings::{self, Finding};
use super::ledger::{Case, Change, Id, Ledger, Outcome, State, Submission};
use super::queue::{Attempt, Ending, Setbacks};
use super::tasks::{self, Task};
use crate::check::{Budget, Cancelled, Options, Session};
use crate::cli::output;
use crate::course::{self, Hole, Solution};
use crate::report::diff::printable;
use crate::report::{Evidence, Judged, Verdict};
use crate::value::Value;

/// How many holes' references each judge keeps running.
const WARM_SESSIONS: usize = 4;
/// A challenge that the hole fails on this often is set aside, so that it cannot hold up the end.
const TRIES_A_CHALLENGE: u32 = 3;

pub struct Judge<'a> {
    contest: &'a Contest,
    /// The most recently used last.
    sessions: Vec<(&'a Hole, Session<'a>)>,
}

impl<'a> Judge<'a> {
    pub fn run(contest: &'a Contest) -> ! {
        let sessions = Vec::new();
        let mut judge = Self { contest, sessions };
        loop {
            if let Err(error) = fix_result_if_ready(contest) {
                output::error(&error);
            }
            let pending = || tasks::pending(&contest.records.read(), clock::now());
            if let Some((job, setbacks)) = contest.queue.take(pending) {
                let start = Instant::now();
                let ending = judge.work_or_report(job.task, &setbacks);
                contest.queue.finish(job, start.elapsed(), ending);
            }
        }
    }

    fn work_or_report(&mut self, task: Task, setbacks: &Setbacks) -> Ending {
        let work = panic::catch_unwind(AssertUnwindSafe(|| self.work(task, setbacks)));
        let error = match work.unwrap_or_else(|_| Err(anyhow!("the judge panicked"))) {
            Ok(ending) => return ending,
            Err(error) => error,
        };
        self.sessions.pop();
        let cause = printable(&format!("{error:#}"));
        if setbacks.cause.as_ref() != Some(&cause) {
            output::note(format!("could not judge {task}: {cause}"));
        }
        match task {
            Task::Try(_) => Ending::Done,
            _ => Ending::Fault(cause),
        }
    }

    fn work(&mut self, task: Task, setbacks: &Setbacks) -> Result<Ending> {
        let ledger = self.contest.records.read();
        match task {
            Task::Try(player) => self.try_input(player),
            Task::Challenge(id) => self.challenge(&ledger, id, setbacks.faults),
            Task::Judge(id) => self.judge(&ledger, &ledger.submissions[&id], setbacks.overruns),
            Task::Retest(id) => self.retest(&ledger, &ledger.submissions[&id], setbacks.overruns),
            Task::FinalCheck(id) => self.final_check(&ledger, &ledger.submissions[&id]),
        }
    }

    /// The same cases for everyone, however fast. After one overrun the entry gets a second run
    /// without the contest's cases, which rivals can make slow, and answers those in retests.
    fn judge(&mut self, ledger: &Ledger, entry: &Submission, overruns: u32) -> Result<Ending> {
        let mut cases: Vec<_> = ledger.cases_for(&entry.hole, entry.received).collect();
        if overruns > 0 {
            cases.clear();
        }
        let options = options(ledger.state.seed, Budget::Score, &cases);
        let judged = match self.check(entry, options, Duration::ZERO)? {
            Some(judged) => judged,
            None if overruns == 0 => return Ok(Ending::Overran),
            None => self.too_slow(entry)?,
        };
        let answered = cases.last().map_or(0, |case| case.id);
        self.record(ledger, entry, Finding::Judged { judged, answered })
    }

    /// Each overrun halves the cases that are run at a time.
    fn retest(&mut self, ledger: &Ledger, entry: &Submission, overruns: u32) -> Result<Ending> {
        let cases = ledger.cases_for(&entry.hole, entry.received);
        let cases: Vec<_> = cases.filter(|case| case.id > entry.answered).collect();
        let count = cases.len().checked_shr(overruns).unwrap_or(0).max(1);
        let Some(part @ [.., last]) = cases.get(..count) else {
            return Ok(Ending::Done);
        };
        let options = options(ledger.state.seed, Budget::ExamplesOnly, part);
        let judged = match self.check(entry, options, Duration::ZERO)? {
            Some(judged) => judged,
            None if count > 1 || overruns == 0 => return Ok(Ending::Overran),
            None => self.too_slow(entry)?,
        };
        let more_to_come = count < cases.len() && judged.evidence.verdict.holds();
        let answered = last.id;
        self.record(ledger, entry, Finding::Retested { judged, answered })?;
        Ok(if more_to_come {
            Ending::Partly
        } else {
            Ending::Done
        })
    }

    /// Slowness costs nothing here: the entry has already run its fixed cases in time.
    fn final_check(&mut self, ledger: &Ledger, entry: &Submission) -> Result<Ending> {
        let time = self.contest.rules.final_check;
        let options = options(ledger.state.final_seed, Budget::Time(time), &[]);
        let judged = self.check(entry, options, time * 2)?;
        self.record(ledger, entry, Finding::FinalChecked(judged))
    }

    fn challenge(&mut self, ledger: &Ledger, id: Id, faults: u32) -> Result<Ending> {
        let challenge = &ledger.challenges[&id];
        let (hole, session) = self.session(&challenge.hole)?;
        let answer = || -> Result<Option<Value>> {
            Ok(match session.admits(&challenge.input)? {
                // A checker needs no answer.
                Some(true) if hole.reference.is_none() => Some(Value::Null),
                Some(true) => session.expected(slice::from_ref(&challenge.input))?.pop(),
                _ => None,
            })
        };
        let answer = match answer() {
            Ok(answer) => answer.ok_or(Outcome::Outside),
            Err(error) if faults + 1 < TRIES_A_CHALLENGE => return Err(error),
            Err(_) => Err(Outcome::Unanswered),
        };
        self.contest.records.commit(|ledger, changes| {
            changes.extend(findings::of_challenge(ledger, challenge, answer));
            Ok(Ending::Done)
        })
    }

    fn try_input(&mut self, player: Id) -> Result<Ending> {
        let Some(tryout) = self.contest.queue.take_tryout(player) else {
            return Ok(Ending::Done);
        };
        let (hole, session) = self.session(&tryout.hole)?;
        let is_example = hole.examples.iter().any(|it| it.input == tryout.input);
        let attempt = match session.admits(&tryout.input)? {
            Some(false) => Attempt::Outside,
            admitted => {
                let trial = session.trial(&tryout.solution, &[tryout.input])?;
                Attempt::Ran(trial, admitted.is_some() || is_example)
            }
        };
        // The player may have left.
        let _ = tryout.reply.send(attempt);
        Ok(Ending::Done)
    }

    /// `None` if it takes longer than the judging time and `extra`.
    fn check(
        &mut self,
        entry: &Submission,
        options: Options,
        extra: Duration,
    ) -> Result<Option<Judged>> {
        let contest = self.contest;
        let (hole, session) = self.session(&entry.hole)?;
        let source = contest.records.source(entry.id)?;
        let solution = match contest.solution(hole, &entry.language, &entry.choices, source) {
            Ok(solution) => solution,
            // The hole was edited, and no longer allows one of its choices.
            Err(error) => {
                let reason = format!("{error:#}");
                return Ok(Some(ruling(hole, entry, Verdict::Invalid, reason)));
            }
        };
        let limit = contest.rules.judging_time(hole) + extra;
        match check_within(limit, session, &solution, &options) {
            Ok(judged) if judged.evidence.verdict == Verdict::Skipped => {
                bail!("{} is not installed", entry.language)
            }
            Ok(judged) => Ok(Some(for_player(judged, hole))),
            Err(error) if error.is::<Cancelled>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn too_slow(&mut self, entry: &Submission) -> Result<Judged> {
        let (hole, _) = self.session(&entry.hole)?;
        let limit = humantime::format_duration(self.contest.rules.judging_time(hole));
        let reason = format!("all its cases together took more than {limit}, twice");
        Ok(ruling(hole, entry, Verdict::Timeout, reason))
    }

    /// `seen` is the ledger that the work began with.
    fn record(&mut self, seen: &Ledger, entry: &Submission, finding: Finding) -> Result<Ending> {
        let records = &self.contest.records;
        let (hole, _) = self.session(&entry.hole)?;
        let saved = hole.examples.iter().chain(&hole.regressions);
        let saved: Vec<_> = saved.map(|case| &case.input).collect();
        records.commit(|ledger, changes| {
            if ledger.state.revision == seen.state.revision {
                let entry = &ledger.submissions[&entry.id];
                let twin = findings::unreliable_twin(ledger, entry);
                let twin = twin.map(|twin| records.report(twin.id)).transpose()?;
                let finding = finding.unless_refuted(twin.flatten());
                changes.extend(finding.changes(ledger, entry, &saved));
            }
            Ok(Ending::Done)
        })
    }

    fn session(&mut self, name: &str) -> Result<(&'a Hole, &Session<'a>)> {
        let warm = self.sessions.iter().position(|(hole, _)| hole.name == name);
        let session = match warm {
            Some(index) => self.sessions.remove(index),
            None => {
                let hole = self.contest.holes().find(|hole| hole.name == name);
                let hole = hole.with_context(|| format!("{name} is not in the contest"))?;
                (hole, self.contest.checker.open(hole))
            }
        };
        if self.sessions.len() == WARM_SESSIONS {
            self.sessions.remove(0);
        }
        self.sessions.push(session);
        let (hole, session) = &self.sessions[self.sessions.len() - 1];
        Ok((hole, session))
    }
}

fn options(seed: u64, budget: Budget, cases: &[&Case]) -> Options {
    let regression = |case: &&Case| course::Case {
        input: case.input.clone(),
        answer: case.answer.clone(),
        line: 0,
    };
    Options {
        seed,
        budget,
        regressions: cases.iter().map(regression).collect(),
        use_cache: false,
        fail_fast: true,
        ..Options::default()
    }
}

fn check_within(
    limit: Duration,
    session: &Session,
    solution: &Solution,
    options: &Options,
) -> Result<Judged> {
    let (_running, finished) = mpsc::channel::<()>();
    let cancel = Arc::clone(&options.cancel);
    thread::Builder::new().spawn(move || {
        if finished.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
            cancel.store(true, Ordering::Relaxed);
        }
    })?;
    session.check(solution, options)
}

/// Drops the notices that are about the course or this machine.
fn for_player(mut judged: Judged, hole: &Hole) -> Judged {
    judged.notices.retain(|notice| {
        let is_hosts = matches!(&*notice.code, "no-cache" | "regression-outside-domain");
        !is_hosts && !hole.notices.contains(notice)
    });
    for notice in &mut judged.notices {
        if notice.code == "maybe-curried" {
            notice.message = "if it takes one input at a time, submit it as curried".to_owned();
        }
    }
    judged
}

/// A verdict by the contest's own rules, which rests on no case.
fn ruling(hole: &Hole, entry: &Submission, verdict: Verdict, reason: String) -> Judged {
    Judged {
        hole: hole.name.clone(),
        path: String::new(),
        language: entry.language.clone(),
        bytes: entry.bytes,
        chars: entry.chars,
        score: entry.score,
        id: entry.solution.clone(),
        fingerprint: hole.fingerprint.clone(),
        toolchain: None,
        wrapper: entry.choices.wrapper.clone(),
        evidence: Evidence {
            reason: Some(reason),
            ..Evidence::new(verdict)
        },
        cached: false,
        counterexample: None,
        notices: Vec::new(),
    }
}

fn fix_result_if_ready(contest: &Contest) -> Result<()> {
    if !tasks::can_be_fixed(&contest.records.read(), clock::now()) {
        return Ok(());
    }
    contest.records.commit(|ledger, changes| {
        if tasks::can_be_fixed(ledger, clock::now()) {
            changes.push(Change::State(State {
                fixed: true,
                ..ledger.state.clone()
            }));
        }
        Ok(())
    })
}
