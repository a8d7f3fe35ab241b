// How every prompt begins. It is compiled once.
#include <assert.h>
#include <bits/stdc++.h>
