import type { ScreeViewer } from './dist/types/scree-viewer.js';

export * from './dist/types/scree-viewer.js';

declare global {
  interface HTMLElementTagNameMap {
    'scree-viewer': ScreeViewer;
  }
}
