setup() { orders; }
