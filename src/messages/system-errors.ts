import type { Localized } from "../text/localized.ts";

type DescribeError = (subject: Localized) => Localized;

const describePermissionError: DescribeError = ({ en, ja }) => ({
  en: `Permission to access ${en} was denied. Check the owner and permissions of it and its directory.`,
  ja: `${ja}へのアクセスが拒否されました。ファイルとそのディレクトリの所有者とアクセス権を確認してください。`,
});
const describeReadOnlyError: DescribeError = ({ en, ja }) => ({
  en: `Cannot write ${en}, because its storage is read-only. Make it writable, or use another location.`,
  ja: `保存先が読み取り専用のため、${ja}に書き込めません。書き込み可能にするか、別の場所を使ってください。`,
});
const describeNoSpaceError: DescribeError = ({ en, ja }) => ({
  en: `Cannot write ${en}, because the disk or its quota is full. Free some space and try again.`,
  ja: `ディスクの空き容量か割り当てが足りないため、${ja}に書き込めません。空きを作ってからもう一度実行してください。`,
});
const describeInUseError: DescribeError = ({ en, ja }) => ({
  en: `Another program has locked ${en}. Try again when it has finished.`,
  ja: `別のプログラムが${ja}をロックしています。終了後にもう一度実行してください。`,
});
const describeDeviceError: DescribeError = ({ en, ja }) => ({
  en: `Cannot read or write ${en}, because its storage failed. Check the disk or mount and its free space.`,
  ja: `保存先の障害により、${ja}を読み書きできません。ディスクやマウントの状態と空き容量を確認してください。`,
});
const describeOpenFileLimit: DescribeError = ({ en, ja }) => ({
  en: `Cannot open ${en}, because too many files are open. Close other programs, or raise the limit with \`ulimit -n\`.`,
  ja: `開いているファイルが多すぎるため、${ja}を開けません。他のプログラムを終了するか、\`ulimit -n\` で上限を上げてください。`,
});

const MESSAGES_BY_CODE: Partial<Record<string, DescribeError>> = {
  EACCES: describePermissionError,
  EPERM: describePermissionError,
  EROFS: describeReadOnlyError,
  ENOSPC: describeNoSpaceError,
  EDQUOT: describeNoSpaceError,
  EBUSY: describeInUseError,
  ETXTBSY: describeInUseError,
  EIO: describeDeviceError,
  ESTALE: describeDeviceError,
  EMFILE: describeOpenFileLimit,
  ENFILE: describeOpenFileLimit,
  EFBIG: ({ en, ja }) => ({
    en: `Cannot write ${en}, because it would exceed the file size limit. Raise the limit, or use another disk.`,
    ja: `ファイルサイズの上限を超えるため、${ja}に書き込めません。上限を上げるか、別のディスクを使ってください。`,
  }),
  ENAMETOOLONG: ({ en, ja }) => ({
    en: `The name of ${en} is too long for the file system. Use a shorter one.`,
    ja: `${ja}の名前がファイルシステムの上限より長すぎます。短い名前にしてください。`,
  }),
  SQLITE_PERM: describePermissionError,
  SQLITE_READONLY: describeReadOnlyError,
  SQLITE_FULL: describeNoSpaceError,
  SQLITE_BUSY: describeInUseError,
  SQLITE_IOERR: describeDeviceError,
  SQLITE_CANTOPEN: ({ en, ja }) => ({
    en: `Cannot open ${en}. Check the permissions of its directory, or set CALLSHEET_HOME to another.`,
    ja: `${ja}を開けません。ディレクトリのアクセス権を確認するか、CALLSHEET_HOME で別の場所を指定してください。`,
  }),
};

/** These system calls fail with the same error codes, but do not operate on a file. */
const NON_FILE_SYSCALLS = /^(?:connect|bind|listen|accept|send|getaddrinfo|kill)/;

/** The cause and the remedy of a file system or SQLite error. Undefined for any other error. */
export function describeSystemError(error: unknown, databasePath?: string): Localized | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code, path, syscall }: NodeJS.ErrnoException = error;
  // An extended SQLite code, such as SQLITE_IOERR_WRITE, starts with its primary code.
  const sqliteCode = /^SQLITE_[A-Z]+/.exec(String(code))?.[0];
  if (sqliteCode && databasePath) return describeFileErrorCode(sqliteCode, databasePath);
  if (sqliteCode) return MESSAGES_BY_CODE[sqliteCode]?.({ en: "the database", ja: "データベース" });
  if (!syscall || NON_FILE_SYSCALLS.test(syscall)) return undefined;
  return describeFileErrorCode(String(code), path);
}

/** The cause and the remedy of the error `code`, such as EACCES, on the file at `path`. Undefined for an unknown code. */
export function describeFileErrorCode(code: string, path?: string): Localized | undefined {
  return MESSAGES_BY_CODE[code]?.(path ? { en: path, ja: `「${path}」` } : { en: "a file", ja: "ファイル" });
}
