// What the guard runs once the supervisor has been killed.
import { clearAway, type Remains } from "./remains";

void clearAway(JSON.parse(process.argv[2]!) as Remains);
