// What a forger can put before the camera in a person's place.
import { isMove, type Move } from "../camera/challenge/moves.js";
import { type Actor, FRONTAL, type Position } from "./head.js";

/** Films an actor. `replay` plays the film in a loop, and hears nothing. */
export function record(actor: Actor): Actor & { replay(): Actor } {
  const film: { at: number; position: Position }[] = [];
  return {
    hear: (state, at) => actor.hear(state, at),
    position(at) {
      film.push({ at, position: actor.position(at) });
      return film.at(-1)!.position;
    },
    replay: () => ({
      hear() {},
      position: (now) => film.findLast(({ at }) => at <= now % (film.at(-1)!.at + 500))?.position ?? FRONTAL,
    }),
  };
}

/** Makes the given moves in a loop, whatever is asked. Unlike a film, it starts each at the best moment. */
export function scripted(head: Actor, moves: readonly Move[]): Actor {
  let [heard, count] = ["", 0];
  return {
    position: (at) => head.position(at),
    hear(state, at) {
      if (state !== heard) head.hear(isMove(state) ? moves[count++ % moves.length]! : state, at);
      heard = state;
    },
  };
}

/** Makes the given moves in a loop, one for each `periodMs`, and hears nothing. */
export function timed(head: Actor, moves: readonly Move[], periodMs: number): Actor {
  return {
    hear() {},
    position(at) {
      head.hear(moves[Math.floor(at / periodMs) % moves.length]!, at);
      return head.position(at);
    },
  };
}
