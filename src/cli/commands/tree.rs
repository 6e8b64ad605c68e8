//! `outflank tree`

use anyhow::Result;

use crate::{
    analysis::Record,
    api::open,
    cli::{
        flags::{
            database::{Location, LocationArgs},
            goal::GoalArgs,
            input::InputArgs,
        },
        process::{signals::Interrupt, status::Status},
        render::{
            output::{self, RecordArgs},
            report::Report,
            rough,
        },
    },
    formats::Entry,
    game::{Bounds, Size},
    store::Problem,
    tree::{self, Activity, Branch, Tree, Work},
};

/// Show a proof as it stands: each move's state, estimate, nodes and workers
///
/// Give the goal that the proof was started with. It searches nothing, and works on a stopped
/// database too; only a coordinator knows the workers.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  outflank tree start --size 6 --db 6x6.db
  outflank tree f5d6 --wld --depth 3 --coordinator 127.0.0.1:7464")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    location: LocationArgs,

    /// The levels of moves to show
    #[arg(long, value_name = "N", default_value_t = tree::DEFAULT_DEPTH, value_parser = clap::value_parser!(u32).range(..=i64::from(tree::MAX_DEPTH)))]
    depth: u32,

    #[command(flatten)]
    output: RecordArgs,

    #[command(flatten)]
    goal: GoalArgs,
}

pub(super) fn run(args: &Args) -> Result<Status> {
    let _interrupt = Interrupt::install()?;
    let mut report = Report::open(&args.input, &args.output)?;
    let location = args.location.choose()?;
    let mut store = None;
    for entry in args.input.entries() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(bad) => {
                report.bad(&bad)?;
                continue;
            }
        };
        let question = args.goal.question(&entry, false);
        let problem = Problem { position: entry.position, question };
        let tree = match &location {
            Location::Coordinator(at) => {
                at.ask(async |client| Ok(client.tree(problem, args.depth).await?))?
            }
            Location::Files(path) => {
                let open = store.take().map_or_else(|| open::to_read(path), Ok)?;
                let txn = store.insert(open).transaction();
                tree::read(&txn, &problem, args.depth, &Activity::new())?
            }
        };
        print(&mut report, &entry, &tree)?;
    }
    report.finish()
}

fn print(report: &mut Report, entry: &Entry, tree: &Tree) -> Result<()> {
    let Record { is_settled, total_nodes, .. } = tree.record();
    let record = Record { is_settled, total_nodes, ..Record::of_entry(entry, &tree.analysis) };
    report.extended(record, &tree.fields(), || as_text(tree))?;
    report.check(entry, &tree.analysis);
    Ok(())
}

fn as_text(tree: &Tree) -> String {
    let (size, side) = (tree.position.size(), tree.position.side());
    let mut lines = vec![format!("Position  {} ({side:?} to move)", tree.position)];
    if !tree.trying.is_empty() {
        let names = Vec::from_iter(tree.trying.iter().map(|turn| turn.name(size)));
        lines.push(format!("Trying    {}", names.join(" ")));
    }
    if tree.left.nodes > 0.0 {
        lines.push(format!("Left      {}", rough::nodes(tree.left)));
    }
    lines.push(columns(["move", "state", "bounds", "estimate", "nodes spent", "left", "workers"]));
    let state = if tree.is_settled { "settled" } else { "open" };
    lines.push(row("(root)", state, tree.analysis.bounds, tree.work));
    add_rows(&mut lines, &tree.branches, size, 0);
    lines.join("\n")
}

fn add_rows(lines: &mut Vec<String>, branches: &[Branch], size: Size, level: usize) {
    for branch in branches {
        let more = if branch.has_more { " …" } else { "" };
        let name = format!("{}{}{more}", "  ".repeat(level), branch.turn.name(size));
        let state = format!("{:?}", branch.state).to_lowercase();
        lines.push(row(&name, &state, branch.bounds, branch.work));
        add_rows(lines, &branch.branches, size, level + 1);
    }
}

fn row(name: &str, state: &str, bounds: Bounds, work: Work) -> String {
    let Work { estimate, nodes_spent, nodes_left, workers } = work;
    let unless_zero = |is_zero, text: String| if is_zero { String::new() } else { text };
    columns([
        name,
        state,
        &bounds.to_string(),
        &estimate.map(|score| format!("{score:+}")).unwrap_or_default(),
        &unless_zero(nodes_spent == 0, output::count(nodes_spent)),
        &unless_zero(nodes_left == 0.0, format!("{nodes_left:.1e}")),
        &unless_zero(workers == 0, workers.to_string()),
    ])
}

fn columns([name, state, bounds, estimate, spent, left, workers]: [&str; 7]) -> String {
    let line = format!(
        "{name:<16} {state:<8} {bounds:>8} {estimate:>8} {spent:>25} {left:>7} {workers:>7}"
    );
    line.trim_end().to_owned()
}
