"use client";

import * as Dialog from "@radix-ui/react-dialog";
import { addOrder } from "./actions";

export default function NewOrder() {
  return (
    <Dialog.Root>
      <Dialog.Trigger>New order</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 bg-black/40" />
        <Dialog.Content className="fixed top-1/3 left-1/3 rounded bg-white p-6">
          <Dialog.Title>New order</Dialog.Title>
          <Dialog.Description>Say who it is for.</Dialog.Description>
          <form action={addOrder}>
            <label>Customer <input name="customer" required /></label>
            <button>Save</button>
          </form>
          <Dialog.Close>Close</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
