import { useState } from "preact/hooks";

/** State that starts afresh whenever `view` changes. A key would do that too, but has every row built anew on each keystroke. */
export function useStateOf<Value>(view: string, initial: Value): [Value, (value: Value) => void] {
  const [held, hold] = useState({ view, value: initial });
  if (held.view !== view) Object.assign(held, { view, value: initial });
  return [held.value, (value) => hold({ view, value })];
}
