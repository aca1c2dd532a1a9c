-- An invented shop.
CREATE TABLE products (name TEXT, kind TEXT, price INTEGER);
INSERT INTO products VALUES ('kettle', 'kitchen', 30), ('pan', 'kitchen', 45), ('lamp', 'home', 25), ('rug', 'home', 80);
CREATE TABLE orders (product TEXT, quantity INTEGER, status TEXT);
INSERT INTO orders VALUES ('kettle', 2, 'paid'), ('kettle', 1, 'refunded'), ('lamp', 4, 'paid'), ('rug', 1, 'paid');
