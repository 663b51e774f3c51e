import type { Pose } from "./parallax.js";

export const MOVES = ["turn_left", "turn_right", "look_up", "look_down"] as const;

export type Move = (typeof MOVES)[number];

export function isMove(state: string): state is Move {
  return (MOVES as readonly string[]).includes(state);
}

export function isTurn(move: Move): boolean {
  return move === "turn_left" || move === "turn_right";
}

/** How far a pose goes in the direction of a move. */
export function extent({ left, up }: Pose, move: Move): number {
  return { turn_left: left, turn_right: -left, look_up: up, look_down: -up }[move];
}

/** Every pose has one direction only, so that no diagonal can answer two prompts. */
export function direction(pose: Pose): Move {
  return MOVES.reduce((best, move) => (extent(pose, move) > extent(pose, best) ? move : best));
}
