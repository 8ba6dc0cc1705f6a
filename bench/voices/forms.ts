/** Sentences with notation that voices misread, and what the raw transcript must contain for each form. */
export const FORMS: Record<string, [text: string, ...expected: RegExp[]][]> = {
  en: [
    ["On the 24th, 3,497 people paid $7,667.47 in total.", /24th|twenty.fourth/i, /3,?497/, /\$7,?667\.47/],
    ["After World War II, a wall 10 m high fell at 09:08.", /World War (?:II|2|two)/i, /(?:10|ten) met/, /9[:.]?08/],
    ["Was it hard? No. It’s easy, and they’re sure it won’t fail.", /\bno[.,]/i, /it's/i, /they're/, /won't/],
    [
      "In 1998, 12.5% of the CPUs ran version 2.4.1 for 5-10 days.",
      /1998/,
      /12\.5/,
      /CPU'?s/,
      /2\.4\.1/,
      /(?:5|five)(?: to |-)(?:10|ten)/,
    ],
    ["We call String::from and store the result in s1.", /string.from/i, /s.?(?:1|one)/i],
  ],
  ja: [
    ["4月1日に、2人で300円の水を1本買い、3分で飲みました。", /4月1日/, /[2二]人/, /300円/, /[1一]本/, /[3三]分/],
    ["Pythonの次にRustを学び、午前9:08にAPIを公開します。", /Python|パイソン/i, /\bRust|ラスト/i, /API/, /9時8分/],
  ],
};
