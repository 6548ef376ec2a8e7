// The part of the embedded ECharts that the scripts call.
declare const echarts: {
  format: { getTextRect(text: string, font: string): { width: number } };
  init(host: HTMLElement): {
    setOption(option: object, replace: boolean): void;
    getWidth(): number;
    getHeight(): number;
    resize(): void;
    dispose(): void;
  };
};
