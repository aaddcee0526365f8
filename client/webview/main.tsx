import { render } from "preact";
import { connect } from "./host";
import { Session } from "./model/session";
import { App } from "./shell/app";
import "./styles/theme.css";
import "./styles/shell.css";
import "./styles/diagram.css";
import "./styles/details.css";
import "./styles/charts.css";

/** A run's events are drawn at most this often, in milliseconds; all else is drawn at once. */
const RUN_REDRAW_INTERVAL = 120;
const CLOCK_INTERVAL = 250;

const host = connect((message) => session.receive(message));
const session = new Session(scheduleDraw, host.saved);
let timer: number | undefined;

function scheduleDraw(urgent: boolean): void {
  if (timer !== undefined && !urgent) return;
  window.clearTimeout(timer);
  timer = window.setTimeout(draw, urgent ? 0 : RUN_REDRAW_INTERVAL);
}

function draw(): void {
  timer = undefined;
  render(<App session={session} host={host} />, document.getElementById("root")!);
  if (session.file) host.save(session.toSaved());
}

draw();
window.setInterval(() => session.tick(CLOCK_INTERVAL), CLOCK_INTERVAL);
host.send({ type: "ready" });
