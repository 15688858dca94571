// Paints any scene on a canvas. It knows no game, and keeps no clock: the same arguments give the same picture.

import { Layout } from "./frames.js";
import { drawShape } from "./shapes.js";

const FULL_SIZE = 1280;
const NEUTRAL = "#f2f6ff";
const TRAIL_SECONDS = 0.6;
const BURST_SECONDS = 0.6;
const SPARKS = 12;
// In CSS pixels, for small screens.
const SMALLEST_SEAT = 5;
const SMALLEST_TEXT = 7;
const FINGER = 28;

export class Painter {
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    this.layout = new Layout(scene);
    this.context = canvas.getContext("2d", { alpha: false });
    this.backdrop = { key: "", context: new OffscreenCanvas(1, 1).getContext("2d", { alpha: false }) };
    this.seats = [];
  }

  /**
   * Paint `frames` at a `time` counted in steps; trails and bursts come from the frames before it.
   * `drawings` are agents' shapes, each with a `side`. The `selected` seat is ringed, and followed at a `zoom`.
   */
  paint(frames, time, { drawings = [], selected = null, zoom = 1 } = {}) {
    const layers = this.layout.layers.map((layer) => this.layout.bodiesAt(frames, time, layer));
    this.seats = layers[this.layout.layers.indexOf(this.layout.seated)];
    const chosen = this.seats.find((body) => body.slot === selected);
    if (!this.aim(chosen && zoom > 1 ? chosen : null, zoom)) return;
    this.paintBackdrop();
    for (const body of layers.flat()) {
      if (body.sprite.trail) this.paintTrail(body, frames, Math.floor(time));
      this.paintBody(body);
    }
    this.paintBursts(frames, time);
    for (const shape of drawings) this.paintDrawing(shape);
    if (chosen) this.paintRing(chosen);
  }

  /** The seat under a pointer event, or null. */
  pick({ offsetX, offsetY }) {
    const [scale, flip] = [this.scale / this.density, this.scene.y_up ? -1 : 1];
    const x = this.centre.x + (offsetX - this.canvas.clientWidth / 2) / scale;
    const y = this.centre.y + (flip * (offsetY - this.canvas.clientHeight / 2)) / scale;
    const gap = (body) => Math.hypot(...this.layout.offset({ x, y }, body)) - body.sprite.radius;
    const [closest] = this.seats.toSorted((a, b) => gap(a) - gap(b));
    return closest && gap(closest) * scale < FINGER ? closest.slot : null;
  }

  /** Size the canvas and set the camera. False if there is no room to paint in. */
  aim(followed, zoom) {
    const { canvas, scene } = this;
    this.density = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((css) => Math.round(css * this.density));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.scale = (followed ? zoom : 1) * Math.min(width / scene.size[0], height / scene.size[1]);
    this.centre = followed ?? { x: scene.origin[0] + scene.size[0] / 2, y: scene.origin[1] + scene.size[1] / 2 };
    const turns = scene.wraps ? [0, -1, 1] : [0];
    this.tiles = turns.flatMap((i) => turns.map((j) => [i * scene.size[0], j * scene.size[1]]));
    return width > 0 && height > 0;
  }

  place(context, x, y, magnified = 1) {
    const [scale, flip] = [this.scale, this.scene.y_up ? -1 : 1];
    const left = this.canvas.width / 2 + (x - this.centre.x) * scale;
    const top = this.canvas.height / 2 + (y - this.centre.y) * scale * flip;
    context.setTransform(scale * magnified, 0, 0, scale * magnified * flip, left, top);
  }

  /** Call `draw` with the origin on each copy of a point that lies within `reach` of the picture. */
  atEachCopy({ x, y }, reach, draw, magnified = 1) {
    const [across, down] = [this.canvas.width, this.canvas.height].map((edge) => edge / 2 / this.scale + reach);
    for (const [dx, dy] of this.tiles) {
      if (Math.abs(x + dx - this.centre.x) > across || Math.abs(y + dy - this.centre.y) > down) continue;
      this.place(this.context, x + dx, y + dy, magnified);
      draw();
    }
  }

  pen(side, magnified = 1) {
    const cssPixel = this.density / this.scale / magnified;
    return {
      color: this.scene.sides[side]?.color ?? NEUTRAL,
      pixel: Math.max(Math.max(...this.scene.size) / FULL_SIZE, 0.45 * cssPixel),
      smallestText: SMALLEST_TEXT * cssPixel,
      flipped: this.scene.y_up,
    };
  }

  paintBackdrop() {
    const [{ width, height }, { context }] = [this.canvas, this.backdrop];
    const key = [width, height, this.scale, this.centre.x, this.centre.y].join();
    if (key !== this.backdrop.key) {
      this.backdrop.key = key;
      Object.assign(context.canvas, { width, height });
      context.fillStyle = this.scene.background;
      context.fillRect(0, 0, width, height);
      for (const [x, y] of this.tiles) {
        this.place(context, x, y);
        for (const shape of this.scene.backdrop) drawShape(context, shape, this.pen(null));
      }
    }
    this.context.reset();
    this.context.drawImage(context.canvas, 0, 0);
    this.context.lineJoin = "round";
  }

  magnification({ layer, sprite }) {
    const radius = (sprite.radius * this.scale) / this.density;
    return layer.seated && radius ? Math.max(1, SMALLEST_SEAT / radius) : 1;
  }

  paintBody(body) {
    const [context, magnified] = [this.context, this.magnification(body)];
    const pen = this.pen(body.sprite.side, magnified);
    const draw = () => {
      for (const part of body.sprite.parts) {
        if (part.when && !(body.field(part.when) > 0)) continue;
        const turn = part.upright || part.shape.type === "text" ? 0 : body.angle;
        context.rotate(turn);
        drawShape(context, filledIn(part, body), pen);
        context.rotate(-turn);
      }
    };
    this.atEachCopy(body, magnified * (body.sprite.radius + 40 * pen.pixel), draw, magnified);
  }

  paintTrail(body, frames, step) {
    const [points, length] = [[[0, 0]], Math.min(60, Math.ceil(TRAIL_SECONDS / this.scene.step_seconds))];
    for (let back = 0, later = body; back < length && back <= step; back++) {
      const earlier = this.layout.body(frames[step - back], body.layer, body.slot);
      const path = earlier?.sprite === body.sprite && earlier.id === body.id && this.layout.path(later, earlier);
      if (!path) break;
      points.push([points.at(-1)[0] + path[0], points.at(-1)[1] + path[1]]);
      later = earlier;
    }
    const [context, pen] = [this.context, this.pen(body.sprite.side)];
    this.atEachCopy(body, Math.hypot(...points.at(-1)), () => {
      context.strokeStyle = pen.color;
      context.setLineDash([]);
      for (let index = 1; index < points.length; index++) {
        const youth = 1 - index / (length + 1);
        Object.assign(context, { globalAlpha: 0.4 * youth, lineWidth: (1 + 2 * youth) * pen.pixel });
        context.beginPath();
        context.moveTo(...points[index - 1]);
        context.lineTo(...points[index]);
        context.stroke();
      }
    });
  }

  paintBursts(frames, time) {
    const length = Math.min(120, BURST_SECONDS / this.scene.step_seconds);
    for (let step = Math.floor(time); step >= 0 && time - step < length; step--) {
      for (const body of this.layout.struck(frames[step])) {
        const shapes = burst(body.moment.burst, (time - step) / length, step + body.slot);
        const pen = this.pen(body.moment.side ?? body.sprite.side);
        this.atEachCopy(body, body.moment.burst, () => shapes.forEach((shape) => drawShape(this.context, shape, pen)));
      }
    }
  }

  paintDrawing(shape) {
    const pen = this.pen(shape.side);
    const { x1, y1, x2, y2, x = x1, y = y1, r, text, size } = shape;
    const reach = r ?? (text === undefined ? Math.hypot(x2 - x1, y2 - y1) : text.length * size * pen.pixel);
    this.atEachCopy({ x, y }, reach + shape.width * pen.pixel, () => {
      this.context.translate(-x, -y);
      drawShape(this.context, shape, pen);
    });
  }

  paintRing(body) {
    const r = this.magnification(body) * body.sprite.radius + 24 * this.pen(null).pixel;
    const ring = { type: "circle", x: 0, y: 0, r, width: 1.5, opacity: 0.9, dashed: true };
    this.atEachCopy(body, r, () => drawShape(this.context, ring, this.pen(null)));
  }
}

/** A part's shape, with what it shows of its body. */
function filledIn({ shape, gauge, full }, body) {
  if (shape.type === "text") return { ...shape, text: shape.text.replace("{slot}", body.slot) };
  if (!gauge) return shape;
  const share = Math.max(0, Math.min(1, body.field(gauge) / full));
  return { ...shape, x2: shape.x1 + share * (shape.x2 - shape.x1), y2: shape.y1 + share * (shape.y2 - shape.y1) };
}

/** A flash, a ring and sparks, at an `age` from 0 to 1. */
function burst(reach, age, seed) {
  const [out, opacity] = [reach * (1 - (1 - age) ** 3), 1 - age];
  const sparks = Array.from({ length: SPARKS }, (_, index) => {
    const [angle, far] = [seed + 2.4 * index, out * (0.5 + ((7 * index) % SPARKS) / SPARKS / 2)];
    const [x2, y2, tail] = [far * Math.cos(angle), far * Math.sin(angle), 0.6 + 0.4 * age];
    return { type: "line", x1: tail * x2, y1: tail * y2, x2, y2, width: 2, opacity, color: index % 2 ? NEUTRAL : null };
  });
  return [
    { type: "glow", x: 0, y: 0, r: reach, opacity: opacity ** 2 },
    { type: "circle", x: 0, y: 0, r: 0.7 * out, width: 1.5, opacity: 0.7 * opacity ** 2 },
    ...sparks,
  ];
}
