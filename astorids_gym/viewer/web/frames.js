// Reading a scene's frames. `core/scene.py` describes their layout.

const POSE_SIZE = 6;
const JUMP = 1 / 6; // of the picture in one step: the body was placed there, and did not travel

export class Layout {
  constructor(scene) {
    this.scene = scene;
    this.frameSize = 2 * scene.counters.length;
    this.layers = scene.layers.map((layer) => {
      const [start, numbers] = [this.frameSize, POSE_SIZE + layer.fields.length];
      this.frameSize += layer.slots * numbers;
      const places = new Map(layer.fields.map((field, index) => [field.name, POSE_SIZE + index]));
      return { ...layer, start, numbers, places };
    });
    this.seated = this.layers.find((layer) => layer.seated);
  }

  counter(frame, side, index) {
    return frame[side * this.scene.counters.length + index];
  }

  /** The body in a slot, or null if the slot is empty. */
  body(frame, layer, slot) {
    const at = layer.start + slot * layer.numbers;
    const sprite = this.scene.sprites[frame[at] - 1];
    if (!sprite) return null;
    const [id, x, y, angle] = [frame[at + 1], frame[at + 2], frame[at + 3], frame[at + 4]];
    const moment = this.scene.moments[frame[at + 5] - 1];
    return { layer, slot, sprite, id, x, y, angle, moment, field: (name) => frame[at + layer.places.get(name)] };
  }

  bodies(frame, layer) {
    const found = [];
    for (let slot = 0; slot < layer.slots; slot++) {
      const body = this.body(frame, layer, slot);
      if (body) found.push(body);
    }
    return found;
  }

  /** The bodies to which something happens in this frame. */
  struck(frame) {
    const found = [];
    for (const layer of this.layers) {
      for (let slot = 0; slot < layer.slots; slot++) {
        const body = frame[layer.start + slot * layer.numbers + 5] && this.body(frame, layer, slot);
        if (body?.moment) found.push(body);
      }
    }
    return found;
  }

  /** A layer's bodies at a time counted in steps, which may lie between two frames. */
  bodiesAt(frames, time, layer) {
    const step = Math.floor(time);
    const [bodies, share] = [this.bodies(frames[step], layer), time - step];
    if (!share) return bodies;
    const next = new Map(this.bodies(frames[step + 1], layer).map((body) => [body.id, body]));
    for (const body of bodies) {
      const later = next.get(body.id);
      const path = later?.sprite === body.sprite && this.path(body, later);
      if (!path) continue;
      body.x += share * path[0];
      body.y += share * path[1];
      body.angle += share * nearest(later.angle - body.angle, 2 * Math.PI);
    }
    return bodies;
  }

  /** The shortest way from one place to another, across the edges if they wrap. */
  offset(from, to) {
    const { wraps, size } = this.scene;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    return wraps ? [nearest(dx, size[0]), nearest(dy, size[1])] : [dx, dy];
  }

  /** The offset that a body travelled in one step, or null if it jumped. */
  path(from, to) {
    const offset = this.offset(from, to);
    return Math.hypot(...offset) < JUMP * Math.max(...this.scene.size) ? offset : null;
  }
}

function nearest(difference, period) {
  return difference - period * Math.round(difference / period);
}
