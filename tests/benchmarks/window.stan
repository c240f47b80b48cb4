// The window model for one data set, with the indicators solved as in chapter 3.
data {
  real n;
  real A;
  real B;
  vector[2] smallest;
  vector[2] largest;
}
parameters {
  vector<lower=A, upper=smallest>[2] low;
  vector<lower=largest, upper=B>[2] high;
}
model {
  target += -n * sum(log(high - low));
}
