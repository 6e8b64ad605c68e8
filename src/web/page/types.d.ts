// The replies of the HTTP API, as far as the page reads them, and what the page keeps of a game.

interface Bounds {
  lower: number;
  upper: number;
}

interface Estimate {
  score: number;
  depth: number;
  error: number;
  book?: boolean;
}

interface Games {
  wins: number;
  draws: number;
  losses: number;
}

interface Assessment extends Bounds {
  estimate?: Estimate | null;
}

interface KnownMove extends Assessment {
  move: string;
  games?: Games;
}

interface Known extends Assessment {
  position: string;
  move: string | null;
  moves: KnownMove[];
  imported?: boolean;
  /** Set by the page on a search that has run its course. */
  isFinal?: boolean;
}

interface Solved extends Known {
  value: number | null;
  line?: string[];
  saved: boolean;
  job?: Job;
}

interface Progress {
  seconds?: number;
  nodes?: number;
  done?: number;
  total?: number;
  job?: Job;
}

type Cost = Record<"value" | "all_moves", { nodes: number; seconds: number }>;

interface Tags {
  /** The moves that were dealt to the players, as an XOT opening is. */
  dealt?: number;
  black?: string;
  white?: string;
  event?: string;
  date?: string;
}

interface ListedGame extends Tags {
  start: string;
  moves: string;
  score: number | null;
  result?: string | null;
  variations?: string[];
  variation_error?: string | null;
  error?: string;
}

interface BookGame extends ListedGame {
  played: string | null;
  ply: number;
}

interface BadHabit {
  line: string[];
  number: number;
  played: string;
  better: string | null;
  loss: number;
  proven: boolean;
  games: number;
  reached: number;
}

interface Habits {
  player: string | null;
  judged: number;
  mistakes: BadHabit[];
}

interface GameList {
  games: ListedGame[];
  more: boolean;
  /** The files, by their places, that hold WTHOR's names. */
  names: number[];
}

interface Standing {
  value: number | null;
  estimate?: Estimate | null;
}

interface Review {
  moves: (Standing & {
    loss: number | null;
    estimated_loss: number | null;
    mistake: boolean;
    better: string | null;
  })[];
  end: Standing;
  turning_point: TurningPoint | null;
  rivals: string;
  saved: boolean;
}

interface TurningPoint {
  index: number;
  better: string;
  from: string;
  to: string;
  proven: boolean;
}

/** The end of a game's record, or of a line that was reviewed. */
interface Ending {
  result?: string;
  rivals?: string;
  /** It is undefined until the server has been asked. */
  turn?: TurningPoint | null;
}

interface Match {
  /** Outflank's. */
  side: string;
  level: number;
  seed: number;
  /** The score that a proof gives Outflank, if it plays from one. */
  promise?: number;
  /** The moves of the main line that were there before, and that it must not displace. */
  plies: number;
  isOver?: boolean;
}

interface Puzzle {
  position: string;
  number: number;
  played: string;
  /** Whether the side to move can win, or only draw. */
  isWin: boolean;
  tags: Tags;
  /** When it is next asked, in milliseconds. It is null once it is learnt. */
  due: number | null;
  /** The times that it was solved since it was last missed, if it ever was. */
  streak?: number;
}

/** A puzzle on the board. */
interface Attempt {
  puzzle: Puzzle;
  remark?: string;
  /** The moves up to the last one that was judged. */
  judged?: number;
  outcome?: "solved" | "missed";
  /** The moves before the one that threw the result away. */
  wrongAt?: number;
  isRevealed?: boolean;
}

/** What the user is in the middle of. It lasts through a reload, but is no part of a link. */
interface Activity {
  match?: Match;
  /** The position being set up. */
  edited?: string;
  attempt?: Attempt;
}

/** What a review made of a position, and of the move that led to it if that was a mistake. */
interface Remark {
  score: number;
  better?: string;
  loss?: number;
}

interface Info {
  cluster: boolean;
  proving: boolean;
  size: number;
  may_solve: boolean;
  solve_seconds: number;
  solve_queue: number;
  file_bytes: number;
}

interface Left {
  nodes_left: number;
  nodes_left_low: number;
  nodes_left_high: number;
}

interface Moment extends Left {
  time: string;
  nodes: number;
  cost_ratio: number | null;
}

interface Job extends Left {
  job: number;
  state: string;
  visitor?: boolean;
  positions: number;
  answered: number;
  units: number;
  nodes: number;
  likely: number | null;
  progress: number;
  workers: number;
  nodes_per_second: number;
  seconds_left: number | null;
  waiting: string | null;
  waiting_reason?: string | null;
  out_of_budget?: boolean;
  error?: string;
  question?: {
    id: number;
    position: string;
    goal: string;
    alpha: number;
    beta: number;
    all_moves: boolean;
    line: boolean;
  };
  entry?: Known & { settled: boolean; error?: string };
}

interface ClusterWorker {
  name: string;
  build: string;
  threads: number;
  units: number;
  seconds_silent: number;
  silent?: boolean;
  leased?: number;
  nodes_per_second?: number;
}

interface ClusterStatus extends Left {
  workers: ClusterWorker[];
  lost: ClusterWorker[];
  jobs: Job[];
  units: { ready: number; leased: number };
  nodes_per_second: number;
  seconds_left: number | null;
}

interface ProofNode extends Bounds {
  estimate: { score: number } | null;
  nodes_spent: number;
  nodes_left: number;
  workers: number;
  moves: Branch[];
}

interface Branch extends ProofNode {
  move: string;
  state: string;
  more?: boolean;
}

interface ProofTree extends ProofNode, Left {
  position: string;
  trying: string[];
  imported?: boolean;
}
