// Drawing the shapes of `core/shapes.py` on a canvas.

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif';

const outlines = new WeakMap();
const glows = new Map();

/**
 * Draw a shape in the context's current coordinates. The pen has the default `color`, and the lengths
 * in those coordinates of a shape's `pixel` and of the `smallestText`. `flipped` says that y runs upward.
 */
export function drawShape(context, shape, pen) {
  context.fillStyle = context.strokeStyle = pen.color; // stays if the canvas does not know the shape's
  if (shape.color) context.fillStyle = context.strokeStyle = shape.color;
  context.globalAlpha = shape.opacity;
  if (shape.type === "text") return drawText(context, shape, pen);
  if (shape.type === "glow") {
    const { x, y, r } = shape;
    return context.drawImage(glow(context.fillStyle), x - r, y - r, 2 * r, 2 * r);
  }
  if (shape.fill) {
    context.globalAlpha = shape.opacity * shape.fill;
    context.fill(outline(shape));
  }
  if (shape.width) {
    context.globalAlpha = shape.opacity;
    context.lineWidth = shape.width * pen.pixel;
    context.setLineDash(shape.dashed ? [5 * pen.pixel, 5 * pen.pixel] : []);
    context.stroke(outline(shape));
  }
}

function drawText(context, { x, y, text, size }, pen) {
  const scale = Math.max(size * pen.pixel, pen.smallestText) / 16;
  context.save();
  context.transform(scale, 0, 0, pen.flipped ? -scale : scale, x, y);
  Object.assign(context, { font: `600 16px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  context.fillText(text, 0, 0);
  context.restore();
}

function outline(shape) {
  if (!outlines.has(shape)) {
    const path = new Path2D();
    if (shape.type === "circle") {
      path.arc(shape.x, shape.y, Math.abs(shape.r), 0, 2 * Math.PI);
    } else if (shape.type === "line") {
      path.moveTo(shape.x1, shape.y1);
      path.lineTo(shape.x2, shape.y2);
    } else {
      for (const point of shape.points) path.lineTo(...point);
      path.closePath();
    }
    outlines.set(shape, path);
  }
  return outlines.get(shape);
}

/** A picture of a glow, which is far quicker to stretch than a gradient is to fill. */
function glow(color) {
  if (!glows.has(color)) {
    const context = new OffscreenCanvas(128, 128).getContext("2d");
    const fade = context.createRadialGradient(64, 64, 0, 64, 64, 64);
    for (let out = 0; out <= 1; out += 0.125) fade.addColorStop(out, `rgb(0 0 0 / ${(1 - out) ** 2})`);
    context.fillStyle = fade;
    context.fillRect(0, 0, 128, 128);
    Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: color });
    context.fillRect(0, 0, 128, 128);
    glows.set(color, context.canvas);
  }
  return glows.get(color);
}
