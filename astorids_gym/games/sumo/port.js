// Sumo for the browser: `rules.py`, `sensors.py`, `bots.py` and `artist.py`, for one bout.
// Only its random numbers differ. `core/port.py` describes what it offers.

export function makeGame(C) {
  const uniform = (low, high) => low + (high - low) * Math.random();
  const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(uniform(0, 2 * Math.PI));
  const clip = (value) => Math.min(1, Math.max(-1, value));
  const distance = (robot) => Math.hypot(robot.x, robot.y);
  const isOut = (robot) => distance(robot) > C.RING_RADIUS;

  function inBodyFrame({ heading }, x, y, scale = 1) {
    const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
    return [(x * cos + y * sin) / scale, (y * cos - x * sin) / scale];
  }

  function scatter() {
    const axis = uniform(0, 2 * Math.PI);
    return [0, 1].map((side) => {
      const bearing = axis + side * Math.PI + uniform(-C.START_JITTER, C.START_JITTER);
      const reach = uniform(C.START_NEAREST, C.START_FARTHEST);
      return [reach * Math.cos(bearing), reach * Math.sin(bearing), uniform(0, 2 * Math.PI)];
    });
  }

  function start(builds, places = scatter()) {
    const robots = places.map(([x, y, heading], side) => {
      return { ...builds[side], x, y, heading, vx: 0, vy: 0, thrust: 0, turn: 0, history: [] };
    });
    const state = { robots, step: 0, over: false, winner: null, moments: [0, 0] };
    remember(state);
    return state;
  }

  function step(state, actions) {
    state.moments = [0, 0];
    if (state.over) return;
    const [blue, orange] = state.robots;
    for (let substep = 0; substep < C.SUBSTEPS; substep++) {
      const [push, nx, ny] = contact(blue, orange);
      drive(blue, actions[0], -push * nx, -push * ny);
      drive(orange, actions[1], push * nx, push * ny);
      if (push > C.BUMP_NEWTONS) state.moments.fill(C.BUMPED);
    }
    state.step++;
    const out = state.robots.map(isOut);
    state.over = out.includes(true) || state.step >= C.MAX_STEPS;
    state.winner = out[0] === out[1] ? null : out.indexOf(false);
    state.moments = state.moments.map((moment, side) => (out[side] ? C.PUSHED_OUT : moment));
    remember(state);
  }

  function contact(blue, orange) {
    const [dx, dy] = [orange.x - blue.x, orange.y - blue.y];
    const gap = Math.hypot(dx, dy);
    if (gap >= 2 * C.ROBOT_RADIUS) return [0, 0, 0];
    const [nx, ny] = [dx, dy].map((part) => part / Math.max(gap, C.SHORTEST));
    const closing = (blue.vx - orange.vx) * nx + (blue.vy - orange.vy) * ny;
    return [Math.max(0, C.CONTACT_STIFFNESS * (2 * C.ROBOT_RADIUS - gap) + C.CONTACT_DAMPING * closing), nx, ny];
  }

  function drive(robot, [thrust, turn], pushX, pushY) {
    robot.thrust += robot.response * (clip(thrust) - robot.thrust);
    robot.turn += robot.response * (clip(turn) - robot.turn);

    const [h, cos, sin] = [C.SUBSTEP_SECONDS, Math.cos(robot.heading), Math.sin(robot.heading)];
    const [speed, slide] = inBodyFrame(robot, robot.vx, robot.vy);
    const ahead = (C.MOTOR_FORCE * robot.thrust) / robot.mass - C.WHEEL_DRAG * speed;
    const left = (-C.SIDEWAYS_GRIP / h) * slide;
    const traction = Math.min(1, robot.grip / Math.max(Math.hypot(ahead, left), C.SHORTEST));
    robot.vx += h * (traction * (ahead * cos - left * sin) + pushX / robot.mass - C.AIR_DRAG * robot.vx);
    robot.vy += h * (traction * (ahead * sin + left * cos) + pushY / robot.mass - C.AIR_DRAG * robot.vy);
    robot.x += h * robot.vx;
    robot.y += h * robot.vy;
    robot.heading += h * robot.turn * robot.turn_rate;
  }

  function remember({ robots, step }) {
    for (const [me, rival] of [robots, robots.toReversed()]) {
      me.history.push([
        ...inBodyFrame(me, rival.x - me.x, rival.y - me.y, C.RING_RADIUS),
        ...inBodyFrame(me, rival.vx - me.vx, rival.vy - me.vy, C.SPEED_SCALE),
        ...inBodyFrame(me, Math.cos(rival.heading), Math.sin(rival.heading)),
        ...inBodyFrame(me, me.vx, me.vy, C.SPEED_SCALE),
        (me.turn * me.turn_rate) / C.TOP_TURN_RATE,
        ...inBodyFrame(me, -me.x, -me.y, C.RING_RADIUS),
        ...[me, rival].map((robot) => distance(robot) / C.RING_RADIUS),
        me.thrust,
        me.turn,
        1 - step / C.MAX_STEPS,
      ]);
    }
  }

  function observe({ robots, step }, side) {
    const { history, delay, noise } = robots[side];
    return history[Math.max(0, step - delay)].map((value) => value + noise * normal());
  }

  function frame({ robots, moments }) {
    const bodies = robots.flatMap((robot, side) => {
      const pose = [side + 1, side, robot.x, robot.y, robot.heading, moments[side]];
      return [...pose, Math.hypot(robot.vx, robot.vy), distance(robot), robot.thrust, robot.turn];
    });
    return [...robots.toReversed().map(isOut).map(Number), ...bodies];
  }

  function headFor(ahead, left) {
    const bearing = Math.atan2(left, ahead);
    return [Math.max(0, Math.cos(bearing)), clip(C.STEERING_GAIN * bearing)];
  }

  function wanderer() {
    let whim;
    return (_, step) => (step % C.WANDER_STEPS ? whim : (whim = [uniform(-1, 1), uniform(-1, 1)]));
  }

  function dodge(seen) {
    const [ahead, left, centreAhead, centreLeft] = [seen[0], seen[1], seen[9], seen[10]];
    if (seen[11] > C.DODGER_EDGE) return headFor(centreAhead, centreLeft);
    const gap = Math.hypot(ahead, left);
    if (gap < C.DODGER_REACH && -(ahead * seen[4] + left * seen[5]) > C.DODGER_AIM * gap) {
      const way = ahead * centreLeft - left * centreAhead >= 0 ? 1 : -1;
      return headFor(-way * left, way * ahead);
    }
    return headFor(ahead, left);
  }

  const charge = ([ahead, left]) => headFor(ahead, left);
  const bots = { "bots:wanderer": wanderer, "bots:charger": () => charge, "bots:dodger": () => dodge };
  return { start, step, observe, frame, bots };
}
