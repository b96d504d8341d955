CREATE DATABASE shop;
USE shop;
CREATE TABLE customers (
  id INT AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  email VARCHAR(120) NOT NULL UNIQUE,
  city VARCHAR(40),
  newsletter BOOL NOT NULL DEFAULT 0,
  joined DATE NOT NULL
) COMMENT 'People who have ordered';
CREATE TABLE products (
  id INT AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  stock INT NOT NULL DEFAULT 0,
  description TEXT,
  details JSON,
  picture BLOB
);
CREATE TABLE orders (
  id INT AUTO_INCREMENT PRIMARY KEY,
  customer_id INT NOT NULL REFERENCES customers (id),
  product_id INT NOT NULL REFERENCES products (id),
  quantity SMALLINT NOT NULL,
  status ENUM('new', 'paid', 'shipped') NOT NULL DEFAULT 'new',
  placed DATETIME NOT NULL
);
INSERT INTO customers
SELECT seq,
  CONCAT(ELT(seq % 6 + 1, 'Jonas', 'Priya', 'Tomás', 'Chloé', 'Søren', 'Ольга'), ' ',
    ELT(seq % 7 + 1, 'Weber', 'Nair', 'Ortega', 'O''Brien', 'Ågård', 'Παππά', 'Haddad')),
  CONCAT('customer', seq, '@example.com'), ELT(seq % 5, 'Hamburg', 'Malmö', 'Lisboa', 'Kraków'),
  seq % 3 = 0, '2023-01-05' + INTERVAL seq * 9 DAY
FROM seq_1_to_40;
INSERT INTO products
SELECT seq,
  CONCAT(ELT(seq % 4 + 1, 'Dock line', 'Life vest', 'Hull primer', 'Fender'), ' ', ELT(seq % 3 + 1, 'S', 'M', 'L')),
  seq * 37 % 90 + 4.95, seq * 7 % 40, 'Made for salt water and tested over a full season. Ships in two days.',
  JSON_OBJECT('grams', seq * 120), IF(seq % 2, @picture, NULL)
FROM seq_1_to_12;
INSERT INTO orders
SELECT seq, seq * 7 % 40 + 1, seq % 12 + 1, seq % 4 + 1, seq % 3 + 1, '2024-02-01 09:00' + INTERVAL seq * 31 HOUR
FROM seq_1_to_70;
CREATE VIEW open_orders AS
SELECT orders.id, name, placed FROM orders JOIN customers ON customers.id = customer_id WHERE status = 'new';
CREATE TRIGGER take_from_stock AFTER INSERT ON orders FOR EACH ROW
UPDATE products SET stock = stock - NEW.quantity WHERE id = NEW.product_id;
CREATE PROCEDURE orders_of(IN customer INT) READS SQL DATA SELECT * FROM orders WHERE customer_id = customer;
CREATE EVENT drop_stale_orders ON SCHEDULE EVERY 1 WEEK DISABLE DO
DELETE FROM orders WHERE status = 'new' AND placed < NOW() - INTERVAL 1 YEAR;

CREATE DATABASE library;
USE library;
CREATE TABLE `bücher` (id INT AUTO_INCREMENT PRIMARY KEY, titel VARCHAR(120) NOT NULL, jahr YEAR, KEY (titel));
CREATE TABLE branches (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(40) NOT NULL, location POINT);
CREATE TABLE visits (day DATE, visitors INT);
INSERT INTO `bücher`
SELECT seq, CONCAT(ELT(seq % 3 + 1, 'Über das Meer', 'Knoten', 'Häfen der Ostsee'), ', Band ', seq), 1990 + seq
FROM seq_1_to_9;
INSERT INTO branches VALUES (1, 'Altona', POINT(9.93, 53.55)), (2, 'Harburg', POINT(9.98, 53.46));
INSERT INTO visits SELECT '2024-03-01' + INTERVAL seq DAY, seq * 13 % 50 FROM seq_1_to_10;
