import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Host } from "../host";
import type { Session } from "../model/session";

export interface Panel {
  readonly session: Session;
  readonly host: Host;
}

export const PanelContext = createContext<Panel | undefined>(undefined);

export function usePanel(): Panel {
  return useContext(PanelContext)!;
}
