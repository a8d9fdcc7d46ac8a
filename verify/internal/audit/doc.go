// Package audit is what every audit does, written once. An audit states a
// [Problem]: its routes, and how to prove a [Reference]. [Run] then
//
//  1. starts the routes, and proves the reference beside them;
//  2. measures the caller's results and each route against it;
//  3. gives each result a [Verdict], by trying to reproduce it;
//  4. applies the gates, and proves more digits if one is undecided;
//  5. tries the changes that might win back what was lost.
//
// The type parameter A is an audit's answer, such as a decomposition, and M is what
// it knows of one that it has measured. This package sees only the [Evidence].
//
// # Proofs and estimates
//
// A [Range] is proved, and so are a [Decision], a gate and a verdict's digits. A
// range that straddles a limit gives Unknown, never a guess. Whether a result is
// stable, and what its loss looks like, rest on estimates.
package audit
