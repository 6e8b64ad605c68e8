// The replies of the HTTP API, as far as the page reads them.

interface Bounds {
  lower: number;
  upper: number;
}

interface Known extends Bounds {
  position: string;
  empties: number;
  value: number | null;
  move: string | null;
  moves: (Bounds & { move: string })[];
  imported?: boolean;
}

interface Game {
  size: number;
  start: string;
  moves: string[];
  positions: Known[];
}

interface Standing extends Bounds {
  position: string;
  value: number | null;
  estimate?: { score: number } | null;
}

interface Review {
  moves: (Standing & { loss: number | null; estimated_loss: number | null })[];
  end: Standing;
  turning_point: {
    index: number;
    number: number;
    side: string;
    move: string;
    from: string;
    to: string;
    proven: boolean;
  } | null;
  black: { loss: number; estimated_loss: number };
  white: { loss: number; estimated_loss: number };
}

interface Info {
  cluster: boolean;
  size: number;
  may_solve: boolean;
  solve_seconds: number;
}

interface Job {
  job: number;
  state: string;
  positions: number;
  answered: number;
  units: number;
  nodes: number;
  lower: number | null;
  upper: number | null;
  likely: number | null;
  error?: string;
}

interface ClusterStatus {
  workers: {
    name: string;
    build: string;
    threads: number;
    leased: number;
    units: number;
    nodes_per_second: number;
  }[];
  jobs: Job[];
  units: { ready: number; leased: number };
  nodes_per_second: number;
  seconds_left: number | null;
}
