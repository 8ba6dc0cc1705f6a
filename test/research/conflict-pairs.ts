import { findConflicts } from "../../src/research/findings/conflicts.ts";

/** Model-labelled. `!` joins two claims that conflict, and `=` two that can both be true. */
const TUNING = `
The Harlow Bridge opened in 1932. ! The Harlow Bridge opened in 1934.
The Harlow Bridge, designed by Ann Lee, opened in 1932. ! According to the city archive, the Harlow Bridge was opened in 1934.
The tower is 324 metres tall. ! The tower stands 300 m high.
The flood killed 120 people. ! The flood killed 450 people, officials said.
Acme was founded in 1998. ! Acme was established in 2001 by two students.
Coffee raises blood pressure. ! Coffee does not raise blood pressure.
The dam cost $4 million. ! The dam cost $6.5 million to build.
In 2020, Norway had 5.4 million residents. ! Norway had 6.1 million inhabitants in 2020.
The treaty was signed on 4 May 1921. ! The treaty was signed on 9 May 1921.
The drug reduces mortality by 30%. ! A later trial found that the drug reduces mortality by 12%.
A cup of green tea contains 30 mg of caffeine. ! A cup of green tea contains 70 mg of caffeine.
The lighthouse is 42 metres tall and was lit in 1871. ! The lighthouse is 57 metres tall.
東山橋は1932年に開通した。 ! 東山橋は1934年に開通した。
青葉タワーの高さは120メートルである。 ! 青葉タワーの高さは150メートルです。
緑茶は血圧を下げる。 ! 緑茶は血圧を下げない。
Sales were $5 million in 2019. = Sales were $7 million in 2020.
Oslo had 500,000 residents in 1990. = Oslo has 700,000 residents.
France has 68 million people. = Spain has 48 million people.
Green tea contains 30 mg of caffeine. = Black tea contains 50 mg of caffeine.
Tea contains 30 mg of caffeine. = Green tea contains 50 mg of caffeine.
The flood killed 118 people. = The flood killed about 120 people.
The flood killed more than 100 people. = The flood killed 450 people.
The trail is 10 miles long. = The trail is 16 km long.
Brazil won the cup in 1994. = Brazil won the cup in 2002.
Apollo 11 carried 3 astronauts. = Apollo 12 carried 3 astronauts.
A dose of 5 mg lowers pain by 10%. = A dose of 20 mg lowers pain by 35%.
Unemployment fell by 2%. = Unemployment fell to 5%.
The battery lasts 8 to 12 hours. = The battery lasts 10 hours.
Some birds migrate south. = Some birds do not migrate south.
The vaccine is safe. = The vaccine is not safe for infants.
It weighs 40 tonnes when loaded. = It weighs 55 tonnes when loaded.
The lake freezes at 0 °C. = The lake freezes at 32 °F.
Vitamin C lowers the risk by 10%. = Vitamin D lowers the risk by 25%.
2019年の売上は50億円だった。 = 2020年の売上は70億円だった。
男性の平均寿命は81歳である。 = 女性の平均寿命は87歳である。
The Kestrel Tunnel is 7.2 km long. ! The Kestrel Tunnel has a length of 9 kilometres.
The museum holds 12,000 paintings. ! The museum holds about 20,000 paintings.
The 1923 fire destroyed 400 houses. ! The fire of 1923 destroyed 1,100 houses.
Sugar causes hyperactivity in children. ! Sugar does not cause hyperactivity in children.
The Great Wall is visible from orbit. ! The Great Wall isn't visible from orbit.
The vaccine was 95% effective in the trial. ! In the trial, the vaccine was 62% effective.
Lake Orrin is 310 metres deep. ! Lake Orrin reaches a depth of 280 metres.
Inflation was 3.1% in 2023. ! According to the central bank, inflation in 2023 was 4.6%.
The merger was worth $2 billion. ! The merger was worth $3.5 billion, analysts say.
Solar power supplied 12% of the country's electricity in 2022. ! Solar power supplied 19% of the country's electricity in 2022.
The plant produces 800 tonnes of steel a day. ! The plant produces 1,200 tons of steel a day.
The reactor never reached full power. ! The reactor reached full power.
白川ダムは1963年に完成した。 ! 白川ダムの竣工は1965年である。
北野商事の従業員は1200人である。 ! 北野商事の従業員は約3000人だ。
地震による死者は340人だった。 ! 政府によると、地震による死者は510人だった。
睡眠不足は記憶力に影響する。 ! 睡眠不足は記憶力に影響しない。
The Kestrel Tunnel is 7.2 km long. = The Marten Tunnel is 9 km long.
Inflation was 3.1% in 2023. = Inflation was 8% in 2022.
Maria Olsen was born in 1874. = Maria Olsen died in 1951.
Construction of the canal began in 1881. = Construction of the canal ended in 1914.
The museum holds 12,000 paintings. = The museum holds 3,000 sculptures.
Adults need 8 hours of sleep. = Teenagers need 10 hours of sleep.
The vaccine was 95% effective. = The vaccine was 70% effective against the new variant.
The city has 2.04 million residents. = The city has 2 million residents.
The first edition sold 500 copies. = The second edition sold 4,000 copies.
The plant produces 800 tonnes a day. = The plant produces 290,000 tonnes a year.
The ticket costs $30. = The ticket costs €27.
Exports rose 4% in January. = Exports rose 9% in February.
The volcano erupted in 1902. = The volcano erupted in 1929.
The church was built in the 12th century. = The church was built in 1140.
The fire destroyed at least 300 houses. = The fire destroyed 420 houses.
Aspirin prevents strokes. = Aspirin does not prevent migraines.
The bill did not pass in 2018. = The bill passed in 2021.
Cats cannot taste sugar. = Dogs can taste sugar.
Python 2 was released in 2000. = Python 3 was released in 2008.
The minimum wage is $12. = The average wage is $29.
Revenue was $4 million last year. = Revenue was $6 million this year.
One survey of 400 nurses found high stress. = One survey of 2,100 nurses found high stress.
東京の人口は1400万人である。 = 大阪の人口は880万人である。
第1工場は1970年に完成した。 = 第2工場は1985年に完成した。
参加者は約500人だった。 = 参加者は512人だった。`;

/** Written after the rules, and never used to change them. */
const HELD_OUT = `
The Aldous Library opened in 1911. ! The Aldous Library was opened to the public in 1913.
Mount Serra is 2,410 metres high. ! Mount Serra rises to 2,385 metres.
The strike lasted 14 weeks. ! The strike lasted nine weeks.
The festival drew 80,000 visitors in 2018. ! In 2018 the festival drew about 55,000 visitors.
Tomas Reyes died on 3 June 1940. ! Tomas Reyes died on 13 June 1940.
The pipeline cost £900 million. ! The cost of the pipeline was £1.4 billion.
Fluoride lowers IQ. ! A review found that fluoride does not lower IQ.
The island has a permanent population. ! The island has no permanent population.
The engine produces 450 horsepower. ! The engine delivers 390 horsepower.
Turnout in the referendum was 72%. ! Turnout in the referendum was 64 percent.
The manuscript has 240 pages. ! The manuscript consists of 272 pages.
The colony was abandoned in 1590. ! The colony was abandoned in 1587.
The reserve covers 1,200 hectares. ! The reserve, home to rare orchids, covers 950 hectares.
The mine is still in use. ! The mine was shut down.
The alloy melts at 660 °C. ! The alloy melts at 710 °C.
Bats are blind. ! Bats are not blind.
The outage affected 2 million customers. ! Some 3.5 million customers were affected by the outage.
The firm is based in Lyon. ! The firm is based in Turin.
A third of the harvest was lost. ! 60% of the harvest was lost.
The abbey was founded in the 9th century. ! The abbey was founded in 1132.
南浜空港は1994年に開港した。 ! 南浜空港が開港したのは1996年だ。
黒岩トンネルの全長は4200メートルである。 ! 黒岩トンネルの全長は3800メートルだ。
新駅の建設費は120億円だった。 ! 新駅の建設には200億円かかった。
投票率は48%だった。 ! 投票率は56%に達した。
添加物は健康に害を与える。 ! 添加物は健康に害を与えない。
The Aldous Library opened in 1911. = The Aldous Library closed in 1987.
The festival drew 80,000 visitors in 2018. = The festival drew 55,000 visitors in 2021.
The north tower is 96 metres high. = The south tower is 88 metres high.
The strike lasted 14 weeks. = The strike lasted three months.
Turnout was 72% among pensioners. = Turnout was 41% among students.
The pipeline cost £900 million. = The pipeline was expected to cost £600 million.
The reserve covers 1,200 hectares. = The reserve covers 12 square kilometres.
The outage affected nearly 2 million customers. = The outage affected 1.93 million customers.
Henry VII was born in 1457. = Henry VIII was born in 1491.
The engine produces 450 horsepower. = The older engine produces 390 horsepower.
Copper melts at 1,085 °C. = Copper boils at 2,562 °C.
Half of the harvest was lost. = 50% of the harvest was lost.
The crash injured 30 people. = The crash killed 4 people.
The drug works in mice. = The drug does not work in humans.
The road is open in summer. = The road is not open in winter.
Penguins do not fly. = Penguins cannot fly.
The population grew 3% between 2000 and 2010. = The population grew 8% between 2010 and 2020.
Emissions will fall 40% by 2030. = Emissions will fall 90% by 2050.
The hotel has 120 rooms. = The hotel had 45 rooms when it opened.
The team scored 3 goals on Monday. = The team scored 5 goals on Friday.
The rent is $900 a month. = The rent is $10,800 a year.
南浜空港は1994年に開港した。 = 北浜空港は2005年に開港した。
2010年の投票率は48%だった。 = 2014年の投票率は56%だった。
大人の入場料は1500円である。 = 子供の入場料は700円である。
被害額は100億円以上だった。 = 被害額は130億円だった。`;

const PAIRS = { tuning: TUNING, "held-out": HELD_OUT };

/** The pairs of a set, each with its label and with what the rules make of it. */
export function judgePairs(set: keyof typeof PAIRS) {
  return PAIRS[set]
    .trim()
    .split("\n")
    .map((line) => {
      const findings = line.split(/ [!=] /).map((claim, index) => ({ id: `f${index}`, source: `s${index}`, claim }));
      return { line, conflicts: line.includes(" ! "), flagged: findConflicts(findings, "en").length > 0 };
    });
}
