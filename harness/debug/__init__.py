"""`tardir debug` and `tardir bisect`: why one host fails, and since when."""
