package yaml

// UnicodeQuoted is DoubleQuoted, except that printable characters beyond ASCII stay as they are.
func UnicodeQuoted(text string) string {
	w := newWriter(0)
	w.doubleQuoted(text, false)
	return w.out.String()
}
