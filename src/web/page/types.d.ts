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
  black?: string;
  white?: string;
  event?: string;
  date?: string;
}

interface ListedGame extends Tags {
  start: string;
  moves: string;
  score: number | null;
  error?: string;
}

interface GameList {
  games: ListedGame[];
  more: boolean;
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
  turning_point: { index: number } | null;
  saved: boolean;
}

/** What a review made of a position, and of the move that led to it if that was a mistake. */
interface Remark {
  score: number;
  better?: string;
  loss?: number;
  isTurn?: boolean;
}

interface Info {
  cluster: boolean;
  size: number;
  may_solve: boolean;
  solve_seconds: number;
  solve_queue: number;
  file_bytes: number;
}

interface Job {
  job: number;
  state: string;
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

interface ClusterStatus {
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

interface ProofTree extends ProofNode {
  position: string;
  trying: string[];
  imported?: boolean;
}
