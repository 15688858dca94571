// An Astorids agent. Change `fly`, then try it with `astorids check localhost:8080`.
"use strict";

const { WebSocketServer } = require("ws");

const NAME = "JavaScript starter";

/** Plays one side of one match. */
class Agent {
  constructor(side, params) {
    this.side = side;
    this.params = params;
  }

  act(state) {
    const living = state.ships.filter((ship) => ship.alive);
    const enemies = living.filter((ship) => ship.team !== this.side);
    return { ships: living.filter((ship) => ship.team === this.side).map((ship) => this.fly(ship, enemies)) };
  }

  /** Attack the nearest enemy, or hold the zone when nobody is near. */
  fly(ship, enemies) {
    const { width, height, bullet_speed, bullet_life, ship_r, zone_radius } = this.params;
    const gunRange = bullet_speed * bullet_life;
    const target = enemies
      .map((enemy) => ({ enemy, ...this.offset(ship, enemy.x, enemy.y) }))
      .sort((a, b) => a.distance - b.distance)[0];

    if (target && target.distance < 1.6 * gunRange) {
      const { enemy, dx, dy, distance } = target;
      const flight = distance / bullet_speed; // aim where it will be when the bullet gets there
      const error = turnToward(ship, dx + (enemy.vx - ship.vx) * flight, dy + (enemy.vy - ship.vy) * flight);
      const fire = Math.abs(error) * distance < 1.5 * ship_r && distance < gunRange && enemy.invuln < 0.5;
      return { id: ship.id, turn: 10 * error, thrust: Math.abs(error) < 0.5 && distance > 0.6 * gunRange, fire };
    }
    // Steer from where the ship will be in a second, so that it slows in time.
    const { dx, dy, distance } = this.offset(ship, width / 2 - ship.vx, height / 2 - ship.vy);
    const error = turnToward(ship, dx, dy);
    return { id: ship.id, turn: 10 * error, thrust: Math.abs(error) < 0.5 && distance > zone_radius / 2 };
  }

  /** The shortest way from a ship to a point, across the wrapping edges. */
  offset(ship, x, y) {
    const dx = wrapped(x - ship.x, this.params.width);
    const dy = wrapped(y - ship.y, this.params.height);
    return { dx, dy, distance: Math.hypot(dx, dy) };
  }
}

/** The angle from a ship's nose to a direction. Positive is clockwise on screen. */
function turnToward(ship, dx, dy) {
  return wrapped(Math.atan2(dy, dx) - ship.angle, 2 * Math.PI);
}

function wrapped(value, period) {
  return value - period * Math.round(value / period);
}

// The rest speaks the wire protocol, and needs no change.

/** One connection, and the agents made through it. An agent is null until it is told its side. */
class Session {
  agents = new Map();
  made = 0;

  answer(text) {
    try {
      return { status: "ok", result: this.perform(JSON.parse(text)) };
    } catch (error) {
      console.error(error);
      return { status: "error", error: String(error) };
    }
  }

  perform({ requestType, objectId, method, args }) {
    switch (requestType) {
      case "init":
        this.agents.set(String(++this.made), null);
        return { objectId: String(this.made) };
      case "invoke":
        return this.invoke(objectId, method, args);
      case "end":
        return { message: this.agents.delete(objectId) ? "Agent removed" : "No such agent" };
    }
    throw new Error(`Unknown requestType: ${requestType}`);
  }

  invoke(objectId, method, args) {
    if (!this.agents.has(objectId)) throw new Error(`No such agent: ${objectId}`);
    switch (method) {
      case "getAgentType":
        return NAME;
      case "prepareToPlayAs":
        this.agents.set(objectId, new Agent(args[0], args[1]));
        return NAME;
      case "getAction":
        return this.agents.get(objectId).act(args[0]);
      case "processGameOver":
        return null;
    }
    throw new Error(`Unknown method: ${method}`);
  }
}

const [host, port] = (process.argv[2] ?? "127.0.0.1:8080").split(":");
const server = new WebSocketServer({ host, port: Number(port) }, () => {
  console.log(`Serving on ws://${host}:${server.address().port}`);
});
server.on("connection", (socket) => {
  const session = new Session();
  socket.on("message", (text) => socket.send(JSON.stringify(session.answer(text))));
  socket.on("error", console.error); // without a listener, one bad connection would end the process
});
