//! `crosscheck merge`: joins the reports of shards.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Global, Status, check};
use crate::check::Options;
use crate::course::text;
use crate::report::{FORMAT, Report, shards};

#[derive(clap::Args)]
pub struct Args {
    /// What `check --shard K/N --json` printed
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
}

pub fn run(global: &Global, args: Args) -> Result<Status> {
    let mut reports = Vec::new();
    for path in &args.reports {
        let report = read(&text::read(path)?);
        reports
            .push(report.with_context(|| {
                format!("{} is not a report of `check --json`", path.display())
            })?);
    }
    let options = Options {
        seed: reports[0].seed,
        ..Options::default()
    };
    let results = shards::merge(
        reports
            .into_iter()
            .flat_map(|report| report.results)
            .collect(),
    )?;
    ensure!(!results.is_empty(), "the reports hold no results");
    check::print(global, results, &options, &|_| None)
}

fn read(json: &str) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    let Version { format } = serde_json::from_str(json)?;
    ensure!(
        format <= FORMAT,
        "it has format {format}, and this crosscheck reads format {FORMAT}"
    );
    Ok(serde_json::from_str(json)?)
}
