// A checkout with a real bug: coupon codes are looked up as they were typed.

interface Coupon {
  percentOff: number;
}

export interface Cart {
  id: string;
  coupon: string;
  items: { sku: string; cents: number }[];
}

export const ROUTES = { cart: '/api/cart', checkout: '/api/checkout' };
/** How each visitor in turn found the shop. */
export const VISITS = ['newsletter', 'search', 'social', 'search', 'poster'].map((campaign) => ({
  campaign,
}));

const COUPONS: Record<string, Coupon> = { WINTER10: { percentOff: 10 } };

function applyCoupon(cents: number, code: string): number {
  const coupon = COUPONS[code] as Coupon;
  return cents - Math.round((cents * coupon.percentOff) / 100);
}

export function checkout(cart: Cart, log: (message: string) => void): number {
  log(`Applying coupon ${cart.coupon}`);
  const subtotal = cart.items.reduce((sum, item) => sum + item.cents, 0);
  return applyCoupon(subtotal, cart.coupon);
}
