// Error messages in many languages, written for these tests.
export const PROSE = {
  english:
    'The payment could not be completed because the gateway closed the connection before it answered. Nothing was charged, and the order stays open.',
  german:
    'Die Zahlungsabwicklung konnte nicht abgeschlossen werden, weil die Gegenstelle die Verbindung vorzeitig getrennt hat. Der Warenkorb bleibt unverändert.',
  dutch:
    'De betaling kon niet worden afgerond omdat de tegenpartij de verbinding voortijdig heeft verbroken. Het winkelmandje blijft ongewijzigd.',
  french:
    "Le paiement n'a pas pu aboutir car la passerelle a fermé la connexion avant de répondre. Aucun montant n'a été débité et la commande reste ouverte.",
  italian:
    "Il pagamento non è andato a buon fine perché il fornitore ha chiuso la connessione prima di rispondere. Nessun importo è stato addebitato e l'ordine resta aperto.",
  finnish:
    'Maksutapahtumaa ei voitu suorittaa loppuun, koska palveluntarjoaja katkaisi yhteyden ennen vastaamista. Tililtäsi ei veloitettu mitään ja tilaus pysyy avoimena.',
  estonian:
    'Makset ei olnud võimalik lõpule viia, sest teenusepakkuja katkestas ühenduse enne vastamist. Teie kontolt ei võetud raha ja tellimus on endiselt avatud.',
  hungarian:
    'A fizetést nem sikerült befejezni, mert a szolgáltató megszakította a kapcsolatot, mielőtt válaszolt volna. Terhelés nem történt, a rendelés nyitva marad.',
  polish:
    'Nie udało się dokończyć płatności, ponieważ operator zerwał połączenie przed udzieleniem odpowiedzi. Niczego nie pobrano, a zamówienie pozostaje otwarte.',
  turkish:
    'Ödeme tamamlanamadı, çünkü sağlayıcı yanıt vermeden önce bağlantıyı kapattı. Hesabınızdan para çekilmedi ve siparişiniz açık kalmaya devam ediyor.',
  basque:
    'Ezin izan da ordainketa osatu, hornitzaileak konexioa eten duelako erantzun aurretik. Ez da ezer kobratu eta eskaerak irekita jarraitzen du.',
  welsh:
    'Nid oedd modd cwblhau y taliad oherwydd bod y darparwr wedi cau y cysylltiad cyn ateb. Ni chodwyd dim arnoch ac mae eich archeb yn dal ar agor.',
  swahili:
    'Malipo hayakuweza kukamilika kwa sababu mtoa huduma alikata muunganisho kabla ya kujibu. Hakuna pesa iliyotolewa na agizo lako bado liko wazi.',
  zulu: 'Inkokhelo ayikwazanga ukuqedwa ngoba umhlinzeki unqamule uxhumano ngaphambi kokuphendula. Ayikho imali ethathiwe futhi isicelo sakho sisavuliwe.',
  tagalog:
    'Hindi natapos ang pagbabayad dahil pinutol ng tagapagbigay ang koneksyon bago ito sumagot. Walang nasingil sa iyo at nananatiling bukas ang iyong order.',
  indonesian:
    'Pembayaran tidak dapat diselesaikan karena penyedia memutuskan sambungan sebelum menjawab. Tidak ada biaya yang ditagihkan dan pesanan tetap terbuka.',
  latin:
    'Pecunia solvi non potuit, quoniam minister nexum ante responsum interrupit. Nihil a te exactum est, et mandatum tuum adhuc apertum manet.',
  vietnamese:
    'Không thể hoàn tất thanh toán vì nhà cung cấp đã ngắt kết nối trước khi trả lời. Bạn chưa bị trừ tiền và đơn hàng vẫn còn mở.',
  russian:
    'Не удалось завершить платёж, потому что шлюз закрыл соединение до ответа. Деньги не списаны, заказ остаётся открытым.',
  greek:
    'Η πληρωμή δεν ολοκληρώθηκε επειδή ο πάροχος έκλεισε τη σύνδεση πριν απαντήσει. Δεν έγινε καμία χρέωση.',
  armenian: 'Վճարումը չհաջողվեց ավարտել, քանի որ մատակարարը փակեց կապը։ Գումար չի գանձվել։',
  arabic: 'تعذر إتمام الدفع لأن المزود أغلق الاتصال قبل الرد. لم يتم خصم أي مبلغ ولا يزال الطلب مفتوحا.',
  hindi: 'भुगतान पूरा नहीं हो सका क्योंकि प्रदाता ने उत्तर देने से पहले संपर्क बंद कर दिया। कोई राशि नहीं कटी।',
  thai: 'ไม่สามารถชำระเงินให้เสร็จได้ เพราะผู้ให้บริการตัดการเชื่อมต่อก่อนตอบกลับ',
  japanese:
    '決済事業者が応答する前に接続を閉じたため、支払いを完了できませんでした。請求は発生していません。',
};
