import { defineMessage, type Localized } from "../text/localized.ts";

export const idempotencyMessages = {
  invalidKey: {
    en: "Idempotency-Key must be 1 to 255 printable ASCII characters. Send a new UUID for each request.",
    ja: "Idempotency-Key は 1〜255 文字の印字可能な ASCII にしてください。リクエストごとに新しい UUID を送ってください。",
  },
  conflict: {
    en: "This idempotency key was already used for a different request. Use a new key for each request.",
    ja: "この冪等キーは別のリクエストで使用済みです。リクエストごとに新しいキーを使ってください。",
  },
  inProgress: {
    en: "The first request with this idempotency key is still in progress. Send it again later, with the same key.",
    ja: "この冪等キーの最初のリクエストはまだ処理中です。しばらくしてから同じキーで再送してください。",
  },
};

export const mcpServerMessages = {
  unknownTask: (id: string): Localized => ({
    en: `There is no task ${id} in the granted directories. task_status with no id lists them.`,
    ja: `許可されたフォルダーに ${id} というタスクはありません。ID を付けずに task_status を呼ぶと一覧が得られます。`,
  }),
  startedElsewhere: (id: string): Localized => ({
    en: `${id} was not started through MCP. The user can go on with \`callsheet resume ${id}\`.`,
    ja: `${id} は MCP から始めたタスクではありません。ユーザーが \`callsheet resume ${id}\` で続けられます。`,
  }),
  ended: (id: string): Localized => ({
    en: `${id} has ended, so there is nothing to resume. Call revise to change a script, or make for a new one.`,
    ja: `${id} は終了しているため、再開できません。台本を変更するには revise を、新しく作るには make を呼んでください。`,
  }),
  useResume: (id: string): Localized => ({
    en: `Finished work is kept: call resume with ${id} to go on.`,
    ja: `できた部分は残っています。${id} を指定して resume を呼ぶと続けられます。`,
  }),
};

/** The reasons why the HTTP and MCP servers reject a research request. */
export const researchApiMessages = {
  notResearch: (id: string): Localized =>
    defineMessage(
      `${id} is not a research task. Name one that is.`,
      `${id} は調査タスクではありません。調査タスクを指定してください。`,
    ),
  useSteer: (id: string): Localized =>
    defineMessage(
      `Finished work is kept: call steer_research with ${id} and the action resume to go on.`,
      `できた部分は残っています。steer_research に ${id} と action: resume を指定すると続けられます。`,
    ),
  ended: (id: string): Localized =>
    defineMessage(
      `${id} has ended. Call read_research for its report, or start_research for a new one.`,
      `${id} は終了しています。レポートは read_research で読めます。新しく調べるには start_research を呼んでください。`,
    ),
  needsText: (action: string): Localized =>
    defineMessage(
      `The action ${action} needs a text. Give one.`,
      `${action} には text が必要です。text を指定してください。`,
    ),
  notNow: (id: string, state: string, actions: string[]): Localized =>
    defineMessage(
      `${id} is in the state ${state}, which allows only: ${actions.join(", ")}.`,
      `${id} の状態は ${state} です。いま使える action は ${actions.join("、")} だけです。`,
    ),
  noFile: (name: string, names: string[]): Localized =>
    defineMessage(
      `The report has no file ${name}. It has: ${names.join(", ")}.`,
      `レポートに ${name} というファイルはありません。あるのは ${names.join("、")} です。`,
    ),
};

export const runtimeMessages = {
  invalidInput: {
    en: 'work.input must be an object, the input of the graph. To send a message, submit { input: { input: "the text" } }.',
    ja: 'work.input には、グラフの入力となるオブジェクトを指定してください。メッセージを送るには { input: { input: "本文" } } を渡します。',
  },
  givenUp: (attempts: number): Localized => ({
    en: `This work was given up: its process died ${attempts} times at the same step. Check the process's memory and log, then resume the task or send the message again.`,
    ja: `同じ処理の途中でプロセスが ${attempts} 回終了したため、打ち切りました。プロセスのメモリとログを確認してから、タスクを再開するか、メッセージをもう一度送ってください。`,
  }),
  full: (perThread: number, inAll: number): Localized => ({
    en: `Too much work is waiting: the limit is ${perThread} submissions in a thread and ${inAll} in all. Try again when some of it has ended.`,
    ja: `順番待ちの処理が上限（スレッドごとに ${perThread} 件、全体で ${inAll} 件）に達しています。しばらくしてからもう一度お試しください。`,
  }),
  unknownJob: (name: string): Localized => ({
    en: `No job is named "${name}". Pass it to the runtime in jobs.`,
    ja: `「${name}」というジョブはありません。ランタイムの jobs に渡してください。`,
  }),
};

export const serverMessages = {
  listening: {
    en: "Callsheet is ready. Open the link above; Ctrl-C pauses the work and stops the server.",
    ja: "Callsheet の準備ができました。上のリンクを開いてください。Ctrl-C で作業を一時停止して終了します。",
  },
  badPort: (flag: string): Localized => ({
    en: `${flag} takes a whole number from 0 to 65535.`,
    ja: `${flag} には 0 から 65535 までの整数を指定してください。`,
  }),
  cannotListen: (host: string, port: number, reason: string): Localized => ({
    en: `Cannot listen on port ${port} of ${host} (${reason}). Choose another port or address.`,
    ja: `${host} のポート ${port} を使えません（${reason}）。別のポートかアドレスを指定してください。`,
  }),
  needsToken: (length: number): Localized => ({
    en: `--host and --origin let other machines in. Set CALLSHEET_TOKEN to a secret of at least ${length} characters.`,
    ja: `--host や --origin を指定すると、他のマシンから接続できるようになります。CALLSHEET_TOKEN に ${length} 文字以上の秘密の文字列を設定してください。`,
  }),
  badOrigin: (text: string): Localized => ({
    en: `${text} is not an origin. Give --origin an address with no path, such as https://callsheet.example.`,
    ja: `${text} はオリジンではありません。--origin には https://callsheet.example のような、パスのないアドレスを指定してください。`,
  }),
  needsPostgres: (what: string): Localized => ({
    en: `${what} shares work with other processes, which needs Postgres. Set CALLSHEET_DATABASE_URL.`,
    ja: `${what} は他のプロセスと処理を分担するため、Postgres が必要です。CALLSHEET_DATABASE_URL を設定してください。`,
  }),
  idleWorker: {
    en: "A worker with --jobs 0 would do nothing. Give it 1 or more.",
    ja: "--jobs 0 ではワーカーは何もしません。1 以上を指定してください。",
  },
  notAFolder: (path: string): Localized => ({
    en: `${path} is not a directory. Give --dir one that exists.`,
    ja: `${path} はフォルダーではありません。--dir には既存のフォルダーを指定してください。`,
  }),
  token: {
    en: "The token is missing or wrong. Open the link that callsheet serve printed.",
    ja: "トークンがないか、正しくありません。callsheet serve が表示したリンクを開いてください。",
  },
  foreign: {
    en: "This server answers only its own page and programs on this machine. Use the address that it printed, or name yours with --origin.",
    ja: "このサーバーは自身のページと、このマシン上のプログラムにだけ応答します。表示されたアドレスを使うか、--origin でアドレスを指定してください。",
  },
  unknown: (name: string): Localized => ({
    en: `${name} was not found. Check its name.`,
    ja: `${name} が見つかりません。名前を確認してください。`,
  }),
  badBody: (issue: string): Localized => ({
    en: `The request is not valid (${issue}). See /api/openapi.json.`,
    ja: `リクエストの形式が正しくありません（${issue}）。/api/openapi.json を参照してください。`,
  }),
  tooLarge: (megabytes: number): Localized => ({
    en: `The request is larger than ${megabytes} MB. Send less at once.`,
    ja: `リクエストが ${megabytes} MB を超えています。分けて送ってください。`,
  }),
  nothingRunning: { en: "Nothing is running in this thread.", ja: "このスレッドで実行中の処理はありません。" },
  nothingToResume: {
    en: "There is no paused or suspended task to resume.",
    ja: "再開できる一時停止中・中断中のタスクはありません。",
  },
  noTask: {
    en: "This thread has no task. Start or resume one first.",
    ja: "このスレッドにはタスクがありません。先にタスクを開始するか再開してください。",
  },
  notAsked: {
    en: "That question is not pending. Fetch the thread to see which one is.",
    ja: "その質問は回答待ちではありません。スレッドを取得して、現在の質問を確認してください。",
  },
  pastCollecting: {
    en: "The task is past collecting sources. Send an instruction, or start another task.",
    ja: "このタスクは資料の収集を終えています。指示を送るか、別のタスクを始めてください。",
  },
  noResult: (id: string): Localized => ({
    en: `${id} has no result to show. Wait until it is completed; for a script, ask for its storyboard.`,
    ja: `${id} には表示できる結果がありません。完了を待つか、台本の場合はストーリーボードを取得してください。`,
  }),
  noScript: (task: string): Localized => ({
    en: `${task} has no script yet. Let it finish first.`,
    ja: `${task} の台本はまだありません。完了するまでお待ちください。`,
  }),
};
