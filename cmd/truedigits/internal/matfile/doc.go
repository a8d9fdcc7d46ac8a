// Package matfile reads matrices from the files that people have, and writes CSV, .npy, .npz and
// Matrix Market. docs/input.md describes the formats and the rules for text.
//
// Conventions:
//   - A format is recognised by its content, never by the file's name. Where two readings remain,
//     the file is refused and the error names the flag that settles it.
//   - A format's reader returns a grid; arrange.go then chooses its rows and columns, alike for all formats.
//   - Whatever is left out of a file is stated in Table.Echo.
//   - An error is one line: the file, the place, the cause and the remedy. Errors, echoes, warnings,
//     names and labels hold no control codes. Cancellation returns the context's error.
//   - Lines, rows and columns count from 1, as they stand in the file.
//   - A size that a file declares is checked against the Limits, and the memory for it is taken
//     only once the file is known to hold that much.
package matfile
