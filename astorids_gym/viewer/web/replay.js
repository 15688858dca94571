// Reading a replay file. `replay.py` and `packing.py` describe the format.

import { DRAWING_COLUMNS, HEALTH, Match } from "./match.js";

const FORMAT = 1;
const MAX_BYTES = 64 << 20;
const MAX_UNPACKED_BYTES = 192 << 20;
const MAX_NUMBERS = 32_000_000;

class Unplayable extends Error {}

/** The match in a replay file, or in a page that holds one. Any failure has a message for a person. */
export async function readReplay(file) {
  try {
    if (file.size > MAX_BYTES) throw new Unplayable(`it is too large: the limit is ${MAX_BYTES >> 20} MB`);
    const start = await file.slice(0, 32).text();
    const embedded = start.startsWith("<") && /id="replay" type="[^"]+">([\w+/=]+)/.exec(await file.text());
    if (embedded) return readReplay(fromBase64(embedded[1]));
    const opening = /^astorids replay (\d+)\n/.exec(start);
    if (!opening) throw new Unplayable("it is not an Astorids replay");
    if (opening[1] > FORMAT) throw new Unplayable(`it has format ${opening[1]}, so it needs a newer viewer`);
    return decode(await inflate(file.slice(opening[0].length)));
  } catch (error) {
    const reason = error instanceof Unplayable ? error.message : "it is damaged or cut short";
    throw new Error(`Cannot play this file: ${reason}.`);
  }
}

export function fromBase64(text) {
  const letters = atob(text.slice(0, text.length - (text.length % 4)));
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Blob([bytes]);
}

async function inflate(blob) {
  const [reader, chunks] = [blob.stream().pipeThrough(new DecompressionStream("gzip")).getReader(), []];
  let size = 0;
  for (let chunk; (chunk = (await reader.read()).value); chunks.push(chunk)) {
    size += chunk.length;
    if (size > MAX_UNPACKED_BYTES) throw new Unplayable("it is too large when unpacked");
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function decode(bytes) {
  const textEnd = bytes.indexOf(10);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, textEnd)));
  const match = new Match(header);
  const numbers = header.rows * match.rowSize + header.drawing_rows * DRAWING_COLUMNS;
  if (numbers > 1.1 * MAX_NUMBERS) throw new Unplayable("it is too large");
  if (!(header.rows > 0 && header.outcome)) throw new RangeError();
  const [rows, rest] = unpack(bytes.subarray(textEnd + 1), header.rows, stepDecimals(header.scene));
  const [drawings] = unpack(rest, header.drawing_rows, [0, 0, 0, ...Array(4).fill(header.scene.decimals)]);
  for (const row of rows) match.addRow(row);
  for (const drawing of drawings) match.addDrawing(drawing);
  return match;
}

function stepDecimals(scene) {
  const of = (fields) => fields.map((field) => field.decimals);
  const times = (count, decimals) => Array(count).fill(decimals).flat();
  const pose = [0, 0, scene.decimals, scene.decimals, 3, 0];
  return [
    ...times(2, of(scene.counters)),
    ...scene.layers.flatMap((layer) => times(layer.slots, [...pose, ...of(layer.fields)])),
    ...times(scene.layers.find((layer) => layer.seated).slots, of(scene.commands)),
    ...times(2, Object.values(HEALTH)),
  ];
}

/** The rows of a packed table, and the bytes that follow it. */
function unpack(bytes, rows, decimals) {
  const columns = decimals.length;
  const used = [...decimals.keys()].filter((column) => bytes[column]);
  const [plane, table] = [used.length * rows, new Float32Array(rows * columns)];
  if (bytes.length < columns + 4 * plane) throw new RangeError();
  let at = columns;
  for (const column of used) {
    const scale = 10 ** decimals[column];
    for (let row = 0, whole = 0; row < rows; row++, at++) {
      const change = bytes[at] | (bytes[at + plane] << 8) | (bytes[at + 2 * plane] << 16) | (bytes[at + 3 * plane] << 24);
      whole = (whole + ((change >>> 1) ^ -(change & 1))) | 0;
      table[row * columns + column] = whole / scale;
    }
  }
  const split = Array.from({ length: rows }, (_, row) => table.subarray(row * columns, (row + 1) * columns));
  return [split, bytes.subarray(columns + 4 * plane)];
}
