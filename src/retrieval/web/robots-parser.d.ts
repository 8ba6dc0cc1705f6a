// The package's own types declare an ES default export, which its CommonJS code does not have.
declare module "robots-parser" {
  export interface Robots {
    isDisallowed(url: string, agent: string): boolean;
    getCrawlDelay(agent: string): number | undefined;
  }
  export default function robotsParser(url: string, text: string): Robots;
}
