// Truedigits tells how many digits of a linear-algebra result are true. It runs a
// computation in machine precision and on a proved arbitrary-precision reference,
// and reports each error, its cause and a remedy.
//
//	truedigits svd --example graded
//	truedigits svd data.csv --result mine.npz --max-backward-error 1000
//
// "truedigits help" lists the commands, and docs/commands.md describes them.
//
// Inside, a command is one file and one row in commands.go. It defines its flags
// and returns its action; an audit's action goes through the steps in audit.go.
// An action never exits or prints an error: it returns one, which is bad usage or
// input (status 2) unless it is an exitError. It writes files with writeFile, after
// claiming them with claimOutputs, and standard output with writeStdout.
package main
