"""A Streamlit app. It notes each of its writes in the file that WRITES names."""

import os
from pathlib import Path

import streamlit as st

STOCK = {"Rope": 40, "Tar": 12, "Canvas": 7}


def write(what: str) -> None:
    with Path(os.environ["WRITES"]).open("a") as log:
        print(what, file=log)


st.title("Depot")
st.write("What the depot holds today, and what it would cost to fill the shelves again. " * 3)
st.text(", ".join(f"{name}: {count}" for name, count in STOCK.items()))
if st.checkbox("Show prices"):
    prices = {"Rope": 3, "Tar": 9}
    st.text(", ".join(f"{name} costs {prices[name]}" for name in STOCK))
if st.button("Count the shelves", key="count"):
    st.text(f"{sum(STOCK.values())} things in all")
if st.button("Order more"):
    write("order")
with st.form("note"):
    note = st.text_input("Note")
    if st.form_submit_button("Pin it up"):
        write(f"note {note}")
