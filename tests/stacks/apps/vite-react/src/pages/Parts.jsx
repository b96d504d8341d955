import * as Menu from "@radix-ui/react-dropdown-menu";
import { useState } from "react";
import { List } from "react-window";

const parts = Array.from({ length: 500 }, (_, index) => ({ name: `Shackle ${index + 1}`, grams: 20 + index }));

function Part({ index, style, ariaAttributes, choose }) {
  return (
    <div style={style} {...ariaAttributes}>
      <button onClick={() => choose(parts[index])}>{parts[index].name}</button>
    </div>
  );
}

export default function Parts() {
  const [part, choose] = useState(parts[0]);
  const [unit, setUnit] = useState({ name: "grams", factor: 1 });

  function toOunces() {
    const units = {};
    setUnit({ name: "ounces", factor: units.imperial.ounces });
  }

  return (
    <>
      <h1 className="mb-4 text-2xl">Parts</h1>
      <Menu.Root>
        <Menu.Trigger className="rounded border px-3 py-1">Units</Menu.Trigger>
        <Menu.Portal>
          <Menu.Content className="border bg-white p-2">
            <Menu.RadioGroup value={unit.name}>
              <Menu.RadioItem value="grams" onSelect={() => setUnit({ name: "grams", factor: 1 })}>Grams</Menu.RadioItem>
              <Menu.RadioItem value="kilos" onSelect={() => setUnit({ name: "kilos", factor: 0.001 })}>Kilos</Menu.RadioItem>
              <Menu.RadioItem value="ounces" onSelect={toOunces}>Ounces</Menu.RadioItem>
            </Menu.RadioGroup>
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
      <p className="my-4">{part.name} weighs {(part.grams * unit.factor).toFixed(1)} {unit.name}.</p>
      <List rowComponent={Part} rowCount={parts.length} rowHeight={32} rowProps={{ choose }} style={{ height: 240 }} />
    </>
  );
}
