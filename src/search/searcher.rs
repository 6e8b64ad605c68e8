//! One thread's state during a search.

use std::sync::Arc;

use super::{
    expander::Expander,
    lead::Lead,
    planned::Outlay,
    predictor::Predictor,
    scope::Scope,
    shallow::Shallow,
    tables::{Cache, Key, Tables},
    team::Team,
};
use crate::{
    game::{Board, Size},
    kernel::Kernel,
    plan::{Graph, Lookahead},
};

/// The search was told to stop, or a part of it that holds this node was called off. It has no result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stopped;

/// Below every score.
pub(super) const NO_SCORE: i32 = -66;

/// Nodes between two looks at the caller's [`Control`](super::Control): about half a millisecond.
const REPORT_INTERVAL: u64 = 1 << 14;

/// A thread that searches boards `WIDTH` squares wide with kernel `K`. Its methods are spread over
/// the modules of the layers.
pub(super) struct Searcher<'a, K, const WIDTH: u8> {
    pub kernel: K,
    /// Positions searched, children scored for ordering and children probed in a table, and the
    /// nodes that would have taken as long as the lookahead has.
    pub nodes: u64,
    reported: u64,
    pub cache: &'a mut Cache,
    pub tables: &'a Tables,
    pub shallow: Shallow<'a, K>,
    pub lookahead: Lookahead<'a, Expander<'a, K, WIDTH>>,
    pub outlay: Outlay,
    pub lead: Lead<'a>,
    pub team: &'a Team<'a>,
    /// Its place in the team.
    pub seat: usize,
    /// The innermost part of the search that it works in and that can be called off.
    pub scope: Option<Arc<Scope>>,
}

impl<'a, K: Kernel, const WIDTH: u8> Searcher<'a, K, WIDTH> {
    pub const SIZE: Size = Size::from_width(WIDTH).expect("a width of 4, 6 or 8");
    pub const SQUARES: i32 = Self::SIZE.squares() as i32;

    pub fn new(
        kernel: K,
        predictor: Predictor<'a>,
        (tables, graph): (&'a Tables, &'a Graph),
        cache: &'a mut Cache,
        team: &'a Team<'a>,
        seat: usize,
        outlay: Outlay,
    ) -> Self {
        let shallow = Shallow::new(kernel, predictor.weights, Self::SIZE);
        let lookahead = Lookahead::new(graph, Expander::new(kernel, predictor, tables));
        let (nodes, reported, scope) = (0, 0, None);
        Self {
            kernel,
            nodes,
            reported,
            cache,
            tables,
            shallow,
            lookahead,
            outlay,
            lead: Lead::none(predictor.weights),
            team,
            seat,
            scope,
        }
    }

    #[inline(always)]
    pub fn empties(board: Board) -> u32 {
        board.empty(Self::SIZE).count_ones()
    }

    #[inline(always)]
    pub fn key(board: Board) -> Key {
        Key::new(board, Self::SIZE)
    }

    #[inline(always)]
    pub fn moves(&self, board: Board) -> u64 {
        self.kernel.moves(board, Self::SIZE)
    }

    /// Fails if there is no point in going on.
    #[inline(always)]
    pub fn check_stop(&mut self) -> Result<(), Stopped> {
        if self.nodes - self.reported >= REPORT_INTERVAL {
            self.report_nodes();
        }
        let pointless = self.scope.as_deref().is_some_and(Scope::is_pointless);
        if pointless || self.team.is_stopped() { Err(Stopped) } else { Ok(()) }
    }

    /// Adds the nodes since the last report to the team's count.
    pub fn report_nodes(&mut self) {
        self.nodes += self.shallow.take_nodes();
        self.team.add_nodes(self.nodes - self.reported);
        if let Some(scope) = &self.scope {
            scope.charge(self.nodes - self.reported);
        }
        self.reported = self.nodes;
    }
}
