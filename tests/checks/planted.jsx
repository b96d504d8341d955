// Each part is sound, unless `window.faulty` is set.
import {
  AppBar, Autocomplete, Avatar, Badge, Box, Button, Chip, CircularProgress, Dialog, DialogActions,
  DialogTitle, Stack, Tab, Tabs, TextField, ToggleButton, ToggleButtonGroup, Toolbar, Typography,
} from "@mui/material";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const { faulty } = window;
const LONG = "Delivery is on the first working day after the cargo has been cleared";

function Berths() {
  const [berths, setBerths] = useState(null);
  useEffect(() => void (faulty || setTimeout(() => setBerths("Four berths are free"), 1500)), []);
  return berths ? <Typography>{berths}</Typography> : <CircularProgress />;
}

function App() {
  const [open, setOpen] = useState(false);
  const [tab, setTab] = useState(0);
  const [note, setNote] = useState("No invitations");
  const [span, setSpan] = useState("Week");
  const close = () => setOpen(faulty);
  return (
    <>
      <AppBar position="static"><Toolbar>Harbour of {`${faulty ? undefined : "Kiel"}`}</Toolbar></AppBar>
      <Stack component="main" spacing={2} sx={{ p: 2, alignItems: "start" }}>
        <Typography variant="h5" component="h1">{note}</Typography>
        <Stack direction="row" spacing={2}>
          <Button onClick={faulty ? undefined : () => setNote("One invitation")}>Invite</Button>
          <Button onClick={() => setOpen(true)}>Details</Button>
          <Box sx={{ position: "relative" }}>
            <Button onClick={() => setNote("A plan is drawn")}>Plan</Button>
            {faulty && <Box sx={{ position: "absolute", inset: 0 }} />}
          </Box>
          <Badge badgeContent={12} color="primary"><Avatar>AL</Avatar></Badge>
          <Chip label={LONG} sx={{ maxWidth: 140 }} />
        </Stack>
        <Typography noWrap sx={{ width: 160, textOverflow: faulty ? "clip" : "ellipsis" }}>{LONG}</Typography>
        <ToggleButtonGroup exclusive value={span} onChange={(_, next) => next && setSpan(next)}>
          {["Week", "Month"].map((each) => <ToggleButton key={each} value={each}>{each}</ToggleButton>)}
        </ToggleButtonGroup>
        <Autocomplete options={["Kiel", "Oslo"]} sx={{ width: 200 }} renderInput={(props) => <TextField {...props} label="Port" />} />
        <Tabs value={tab} onChange={(_, next) => setTab(next)}><Tab label="Boats" /><Tab label="Berths" /></Tabs>
        {tab ? <Berths /> : <Typography>Seven boats are in</Typography>}
      </Stack>
      <Dialog open={open} onClose={close}>
        <DialogTitle>Berth details</DialogTitle>
        <DialogActions><Button onClick={close}>Close</Button></DialogActions>
      </Dialog>
    </>
  );
}

createRoot(document.getElementById("app")).render(<App />);
