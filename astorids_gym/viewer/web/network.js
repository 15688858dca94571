// A dense network with tanh after every layer, as `arcade.py` exports it.

export function forward(layers, inputs) {
  const unit = (row, values, bias) => Math.tanh(row.reduce((sum, weight, at) => sum + weight * values[at], bias));
  return layers.reduce((values, { rows, biases }) => rows.map((row, at) => unit(row, values, biases[at])), inputs);
}
