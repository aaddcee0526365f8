import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

const [LEAST_SHARE, MOST_SHARE] = [0.08, 0.85];
const KEY_STEPS: Record<string, number> = {
  ArrowUp: 0.05,
  ArrowLeft: 0.05,
  ArrowDown: -0.05,
  ArrowRight: -0.05,
};

/** The sash before the details, which stand below the diagram or beside it. It reports their share. */
export function Splitter({ onResize }: { onResize: (share: number) => void }): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  const [percent, setPercent] = useState(45);

  const shareAt = (x: number, y: number): number => {
    const { right, bottom, width, height } = ref.current!.parentElement!.getBoundingClientRect();
    const upright = ref.current!.offsetHeight > ref.current!.offsetWidth;
    return upright ? (right - x) / width : (bottom - y) / height;
  };
  const resize = (wanted: number): void => {
    const share = Math.min(Math.max(wanted, LEAST_SHARE), MOST_SHARE);
    setPercent(Math.round(share * 100));
    onResize(share);
  };

  return (
    <div
      ref={ref}
      class="splitter"
      role="separator"
      aria-label="Size of the details"
      aria-valuenow={percent}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(shareAt(clientX, clientY));
      }}
      onKeyDown={({ key, currentTarget }) => {
        const { x, y } = currentTarget.getBoundingClientRect();
        if (KEY_STEPS[key]) resize(shareAt(x, y) + KEY_STEPS[key]);
      }}
    />
  );
}
